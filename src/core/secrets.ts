export const MASK = '<masked>';

const SECRET_NAME = String.raw`(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|private|signing)[_-]?key|authorization)[\w-]{0,20}`;

/** Keys that say by their start who gave them out. */
const TOKENS = [
  /\b(?:(?:AKIA|ASIA)[0-9A-Z]{16}|(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test)_\w{16,}|npm_[A-Za-z0-9]{16,}|(?:sk|glpat|xox[abeprs])-[\w-]{16,}|AIza[\w-]{30,})/g,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g,
];

/** A parameter of an address. One with a vaguer name may be an issue's key or a country's code, so its value must be long. */
const CREDENTIAL = new RegExp(
  String.raw`([?&#;][\w.%-]{0,40}(?:${SECRET_NAME}|signature|jwt)=|[?&#;](?:[\w.-]{0,20}[_.-])?(?:key|sig|auth|code|hmac|ticket|session(?:_?id)?|sid)=(?=[^\s&#"'\x60<>]{12}))(?![$\{])[^\s&#"'\x60<>]+`,
  'gi',
);

/** The first group of each, if it has one, stays. */
const SECRETS = [
  /(-----BEGIN [A-Z ]*PRIVATE KEY-----).+/g,
  ...TOKENS,
  CREDENTIAL,
  /(:\/\/[^\s/:@]{0,100}:)[^\s/@]{1,200}(?:@[^\s/@"',]{1,100})*(?=@)/g,
  /(\b(?:Bearer|Basic) )(?=\S*[\d=])[\w+/=.~-]{12,}/g,
  new RegExp(
    String.raw`(${SECRET_NAME}["']?\s*(?::\s*\w+\s*=|=>|:=|[:=(,])\s*["'\x60])[^"'\x60]{4,}(?=["'\x60]|$)`,
    'gi',
  ),
  new RegExp(String.raw`(^\s*(?:export )?[\w.-]{0,60}${SECRET_NAME}(?:=|: ))[^\s"'(;,]{6,}$`, 'gi'),
  new RegExp(`(<${SECRET_NAME}>)[^<]{4,}`, 'gi'),
];

/** Each of `SECRETS` but the tokens needs one of these, and most lines have none. */
const MAY_HOLD_SECRET =
  /pass|pwd|secret|token|credential|(?:api|access|private|signing)[_-]?key|private key|authorization|:\/\/|bearer |basic |[?&#;][\w.%-]+=/i;

/** A token, or the digits that make a long word look random. */
const MAY_HOLD_KEY = new RegExp([...TOKENS, /\d(?:[A-Za-z+/]+\d+){3}/].map(({ source }) => source).join('|'));

/** A long name has words in it. A key has digits all through. */
function looksRandom(text: string): boolean {
  return (text.match(/\d+/g)?.length ?? 0) >= 4 && /[A-Za-z]/.test(text);
}

/** Masks what looks like a secret in one line of code. It goes by look alone, so it can miss one. */
export function maskSecrets(line: string): string {
  if (!MAY_HOLD_SECRET.test(line) && !MAY_HOLD_KEY.test(line)) return line;
  return SECRETS.reduce(
    (text, secret) => text.replace(secret, (_all, kept) => (typeof kept === 'string' ? kept : '') + MASK),
    line,
  ).replace(/[A-Za-z0-9+/]{32,}={0,2}/g, (run) => (looksRandom(run) ? MASK : run));
}

const KEY_BLOCK = /(-----BEGIN [A-Z ]*PRIVATE KEY-----)[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g;
/** In a sentence or a command, a secret has no quotes around it. A digit or a sign tells it from the next word. */
const UNQUOTED = new RegExp(
  String.raw`((?:${SECRET_NAME}|\bapi key)(?:=|: ?| is )|--${SECRET_NAME} )(?![$<])(?=[^\s"'\x60]{0,200}[\d!@#%^*+])[^\s"'\x60]{6,}`,
  'gi',
);

const IN_PROSE = [
  UNQUOTED,
  new RegExp(String.raw`((?:${SECRET_NAME} is|--${SECRET_NAME}) ["'])(?![$<])[^"'\s]{4,}`, 'gi'),
  new RegExp(String.raw`(${SECRET_NAME} = )(?=[a-z]{0,200}[\d!@#%^])[a-z][a-z\d!@#%^]{7,}(?!\S)`, 'gi'),
  /(\bcurl\b.{0,500}? (?:-u|--user) ["']?[^\s:]{1,100}:)(?![$<])[^\s"']+/g,
];

/** Masks what looks like a secret in a message, a command or a file's text. */
export function maskText(text: string): string {
  return text
    .replace(KEY_BLOCK, `$1${MASK}`)
    .split('\n')
    .map((line) => IN_PROSE.reduce((masked, secret) => masked.replace(secret, `$1${MASK}`), maskSecrets(line)))
    .join('\n');
}

/** An address keeps its form, so its mask has no signs that would be escaped. */
const URL_MASK = 'masked';

/** Masks the credentials in each web address of a text. */
export function maskUrls(text: string): string {
  return text.replace(/\bhttps?:\/\/[^\s"'<>]+/gi, (url) =>
    TOKENS.reduce((masked, token) => masked.replace(token, keepingWords(URL_MASK)), url)
      .replace(CREDENTIAL, `$1${URL_MASK}`)
      .replace(/^(\w+:\/\/)[^/?#]*@/, `$1${URL_MASK}@`),
  );
}

export function isMaskedUrl(url: string): boolean {
  return new RegExp(`[=/]${URL_MASK}(?:[&#/]|$)`).test(url) && maskUrls(url) === url && /[?#]/.test(url);
}

/** A guide is cited word for word, and is full of made-up passwords. So only what can be nothing but a key is masked. */
export function maskKeys(text: string): string {
  return TOKENS.reduce((masked, token) => masked.replace(token, keepingWords(MASK)), text).replace(
    /(-----BEGIN [A-Z ]*PRIVATE KEY-----)((?:\s+[A-Za-z0-9+/=]{16,})+)/g,
    (_all, start: string, body: string) => start + body.replace(/\S+/g, MASK),
  );
}

/** `sk-learn-migration-notes` is no key. */
function keepingWords(mask: string): (token: string) => string {
  return (token) => (/\d/.test(token) && !/^sk-(?:[a-z\d]{1,15}-)+[a-z\d]{1,15}$/.test(token) ? mask : token);
}
