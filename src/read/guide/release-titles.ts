import { phrase, table } from './phrases.js';

export interface Version {
  numbers: number[];
  isPrerelease: boolean;
  /** It ends in `.x`, and so stands for all releases that begin with its numbers. */
  isSeries: boolean;
}

const NUMBER = /v?(\d+(?:\.\d+){0,3})(\.x)?(-[a-z][\w.-]*|\.?(?:alpha|beta|rc|dev|[ab](?=\d))[\w.]*)?/i;
const MONTH = /(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?/;
export const DATE = phrase(/\d{4}[-/]\d\d[-/]\d\d|(?:\d\d? )?MONTH (?:\d\d?(?:st|nd|rd|th)?,? )?\d{4}/i, { MONTH });
const GOES_ON = phrase(/[ :,]+(?:[-–—/([<"“'|]|\d|patched|release|change(?:s|log)$|(?:on )?DATE)|:? ?[^\w.]*$/, {
  DATE,
});
const DATED = phrase(/\[?(?=v\d|\d+\.[\dx])NUMBER\]?ONWARD/, { NUMBER, ONWARD: GOES_ON });
export const RELEASE = table(phrase(/^ROWS?DATED/i, { DATED }), [
  [
    /(?:version|release|(?:changes|new|what's new) in(?: \w+)?|(?:changelog|notes) for(?: \w+)?):? /,
    'Changes in Kit 2.0',
  ],
  [/(?!(?:to|in|of|for|from|since) )[\w@/.-]+[ @](?=v?\d+\.\d)/, 'kit@2.0.0 - 2025-01-01'],
  [/(?:[\w-]+ ){1,3}(?:version |release |(?=v?\d+\.\d+\.\d+ [-(]))/, 'Acme Kit version 2.0'],
  [phrase(/[[(]?DATE[\])]?[ ,:–—/|-]+(?:[\w.-]+:? ){0,2}/, { DATE }), '2025-01-01, Version 2.0.0 (Current)'],
]);
/** Three numbers after a `v` or "version" are a release whatever follows. */
const NAMED = phrase(/^(?:(?:version|release) |(?=v))(?=v?\d+\.\d+\.\d)NUMBER/i, { NUMBER });
const UPGRADE = phrase(/^(?:migrat|upgrad)\w+ .{0,60}?\bto (?:[A-Za-z]+ )?NUMBER$/i, { NUMBER });
/** A bare pair of numbers may be any setting's, so both must look like versions, and little else may stand beside them. */
const OLD_VERSION = /(?:(?:migrat|upgrad)\w+ )?(?:from )?(?:version )?(?=v\d|\d+\.[\dx])[\w.]+/;
const STEP = phrase(
  /^FORMER ?(?:to|→|-+>|=>) ?(?:version )?NUMBER(?:$|:| (?:migrat|upgrad|guide|changes|breaking|notes|[-–—(]))/i,
  { FORMER: OLD_VERSION, NUMBER },
);
const UNRELEASED = /^\W*unreleased\b/i;

export const isUnreleased = (title: string) => UNRELEASED.test(title);

export function opensRelease(title: string): boolean {
  return isUnreleased(title) || readRelease(title) !== undefined;
}

/** The version whose changes a heading opens: "2.0.0 - 2025-01-01", "Version 2.0", "1.x to 2.x" or "Upgrading to 2.0". */
export function readRelease(title: string): Version | undefined {
  const plain = title
    .replace(/\]\([^()]*\)/, ']')
    .replace(/<\/?[A-Za-z][^<>]*>|[*`]|^_+|_+$/g, '')
    .replace(/^(?::\w+:|[^\w[(@])+/, '')
    .trim();
  const step = toVersion(STEP.exec(plain) ?? UPGRADE.exec(plain));
  return step ? { ...step, isSeries: false } : toVersion(RELEASE.exec(plain) ?? NAMED.exec(plain));
}

const NO_NAME = phrase(
  /^(?:MONTH|migrat\w+|upgrad\w+|version|release|changes|changelog|notes|what|new|in|for|from|to|s|st|nd|rd|th|v)$/i,
  {
    MONTH:
      /jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sep|oct|nov|dec)(?:t|\w*ber)?/,
  },
);

/** The words before the version that say whose release it is, as in "Kit 2.0". Empty if the heading names nobody. */
export function readReleaseOwner(title: string): string[] {
  const [lead = ''] = title.replace(/<\/?[A-Za-z][^<>]*>|:\w+:/g, '').split(/(?<![A-Za-z\d])v?\d/i, 1);
  return (lead.toLowerCase().match(/[a-z][a-z\d]*/g) ?? []).filter((word) => !NO_NAME.test(word));
}

/** The first version in a text. */
export function readVersion(text: string): Version | undefined {
  return toVersion(NUMBER.exec(text));
}

function toVersion(found: RegExpExecArray | null): Version | undefined {
  if (!found?.[1]) return undefined;
  return { numbers: found[1].split('.').map(Number), isSeries: !!found[2], isPrerelease: !!found[3] };
}
