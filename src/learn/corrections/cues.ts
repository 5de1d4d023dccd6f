import { clip } from '../../core/text.js';
import type { Classification } from '../lessons/lesson.js';
import type { Signal, Turn } from '../transcripts/turn.js';
import { seemsForeign } from './foreign-text.js';

/** A turn that may be a correction. */
export interface Candidate extends Turn {
  signals: Signal[];
}

export interface ClassifiedCandidate {
  candidate: Candidate;
  classification: Classification;
}

const PHRASE_CHARS = 80;
const NOT = `(?:not|cannot|[a-z]+n't|(?:do|does|did|is|was|are|wo|ca|should|would)nt)`;
/** The start of a sentence, or of a clause after a word that only fills a pause. */
const OPENING = String.raw`(?<=^|[.!?:\n] {0,2}| - |\b(?:ok|okay|yes|yeah|sure|so|and|also|oh|well|please)[,.]{0,3} )`;

/**
 * The kinds are those of chat-arch's viewer. The cues aim at recall, since a model reads what they let through and
 * nobody reads the rest. People correct as often by a doubt or a pointed question as by a "no".
 */
const CUES: Record<string, string[]> = {
  'explicit-stop': [
    String.raw`\b(?:stop|never|avoid|quit|do not|don'?t|hang ?on|hold on|pause|wait(?! for))\b`,
    String.raw`\b(?:revert|undo|(?:roll|go) ?back|get rid of|remove|delete|drop|take (?:it|that|this) out|leave (?:it|that|this)|put (?:it|that|this) back)\b`,
  ],
  'explicit-no': [
    String.raw`\b(?:no|nope|nah|${NOT}|none|nothing)\b`,
    String.raw`\b(?:wrong|incorrect|inaccurate|misleading|mistake|broken?|breaks|invalid|unnecessary|unneeded|redundant|useless|outdated|fail\w*|errors?|bugs?|weird|odd|confusing|unclear|clutter\w*|missing|lacks?|forgot|missed|ignored|skipped)\b`,
  ],
  'instead-of': [
    String.raw`\b(?:instead|rather|as opposed to|in place of|replace|swap|switch to|change (?:it|that|this|the|your)|rename|reword|rewrite|redo|refactor|move (?:it|that|this|the)|make (?:it|that|this|them|the)|a (?:bit|little)|alternatives?|(?:other|another|better|simpler|any) ?ways?)\b`,
  ],
  'repeat-instruction': [
    String.raw`\b(?:again|still|already|keeps? \w+ing|every (?:single )?time|(?:multiple|many|several) times|twice|remember|remind\w*|(?:i|we) (?:\w+ )?(?:said|told|asked|meant?|agreed|had)|last time)\b`,
  ],
  frustration: [
    String.raw`\b(?:u+g+h+|a+r+g+h*|wtf|ffs|damn|come on|seriously|really|annoying|sigh|why|you (?:just|keep)|you(?:'ve| have) just)\b`,
    String.raw`[?!]{2,}|\.{3}\??$|🤦|😭|😬|😤|😡|🙄|🤷|\b_\w+_\b`,
  ],
  'imperative-override': [
    String.raw`\b(?:always|only|must|should(?:n'?t)?|make sure|ensure|from now on|going forward|in (?:the )?future|next time|ha(?:ve|s) to|needs?|supposed to|be sure)\b`,
    String.raw`(?:${OPENING}|\b(?:you|we|please|let'?s|just|can|could) )(?:use|keep|stick|follow)\b|\byou (?:can|could|were|did)\b|\b(?:first|before (?:you|we|\w+ing))\b`,
  ],
  'soft-redirect': [
    String.raw`${OPENING}(?:but|actually|however|hm+|u+h+|u+m+|e+r*m+|huh)\b|\b(?:actually|though|at all|(?:can|could) (?:we|you) just|let'?s just)\b`,
    String.raw`\b(?:too (?!\W)\w+|doubt|wonder(?:ing)?|are (?:you|we) sure|do we (?:even |really )?need|double.check|duplicat\w+|repeat\w*|simpl(?:e[rs]t?|ify)|overkill|expect(?:ed|ing)|what about|how about|maybe|perhaps|(?:feel|seem|look)s? (?:like|a|to|off))\b`,
    String.raw`\b(?:right|yeah|yes|correct|or|now) ?\?|\bthere(?:'s| is| are) (?:also|now)\b`,
  ],
  'want-prefer': [
    String.raw`\b(?:prefer\w*|(?:i|we)(?:'d| would)? (?:\w+ )?(?:like|want|think|hate|love)|better|convention|our (?:style|standard))\b`,
  ],
};
const COMPILED = Object.entries(CUES).map(([kind, cues]) => ({ kind, cue: new RegExp(cues.join('|'), 'iu') }));

export const NOT_IN_ENGLISH = '(not in English)';

const REPEAT_WORDS = 4;
const FILLER = new Set(
  'the and for that this with you can are please now then our your have from what into them'.split(' '),
);

/** The turns of some conversations that have a cue, in their order. */
export function findCandidates(turns: readonly Turn[]): Candidate[] {
  let earlier = { session: '', runs: new Set<string>() };
  return turns.flatMap((turn) => {
    if (turn.session !== earlier.session) earlier = { session: turn.session, runs: new Set() };
    // A quoted block or an address is not the person's own wording.
    const words = turn.text.replace(/```[\s\S]*?```|https?:\/\/\S+/g, ' ').replaceAll('’', "'");
    const runs = runsOf(wordsIn(words));
    const repeated = runs.find((run) => earlier.runs.has(run));
    for (const run of runs) earlier.runs.add(run);
    const signals = [...circumstances(turn, repeated), ...cuesIn(words)];
    if (signals.length === 0 && seemsForeign(words)) signals.push({ kind: 'soft-redirect', phrase: NOT_IN_ENGLISH });
    if (turn.signals) return { ...turn, signals: turn.signals };
    return signals.length > 0 ? { ...turn, signals } : [];
  });
}

/** These hold in any language. */
function circumstances({ stopped, channel }: Turn, repeated: string | undefined): Signal[] {
  const isUnasked = channel === 'beside-result' || channel === 'queued';
  return [
    ...(stopped
      ? [{ kind: 'explicit-stop', phrase: channel === 'rejection' ? '(refused a tool call)' : '(stopped the agent)' }]
      : []),
    ...(isUnasked ? [{ kind: 'soft-redirect', phrase: '(spoke while the agent worked)' }] : []),
    ...(repeated ? [{ kind: 'repeat-instruction', phrase: clip(repeated, PHRASE_CHARS) }] : []),
  ];
}

function cuesIn(text: string): Signal[] {
  return COMPILED.flatMap(({ kind, cue }) => {
    const found = cue.exec(text);
    return found ? { kind, phrase: clip(found[0], PHRASE_CHARS) } : [];
  });
}

/** The words that carry a text's meaning, in lowercase and in their order. */
export function wordsIn(text: string): string[] {
  return (text.toLowerCase().match(/[\p{L}\d]{3,}/gu) ?? []).filter((word) => !FILLER.has(word));
}

function runsOf(words: readonly string[]): string[] {
  return words.slice(REPEAT_WORDS - 1).map((_, start) => words.slice(start, start + REPEAT_WORDS).join(' '));
}
