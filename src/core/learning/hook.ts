/** In a project: one folder for each rule that the hook enforces, with its manifest and its seal. */
export const HOOK_RULES_FOLDER = '.claude/ruleseal';
