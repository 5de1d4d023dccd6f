import type { Hazard, Renaming } from '../surroundings.js';

/** The new name may have other overloads than the old one had, and only its declarations show which one a call reaches. */
export function findHazards({ old, next, uses }: Renaming): Hazard[] {
  return uses.flatMap(({ code: { path, text }, start, end, line, use }): Hazard | [] => {
    const isPassed = text.endsWith('::', start);
    const mayHaveArguments = isPassed || /^\s*\(\s*[^\s)]/.test(text.slice(end, end + 200));
    const reason = `${path}:${line} ${isPassed ? 'refers to' : 'passes arguments to'} ${old}, and nothing shows which overload of ${next} is meant. Is the library on java_classpath?`;
    return /^[a-z]/.test(old) && mayHaveArguments && !(use.by === 'javac' && use.overload)
      ? { file: path, reason }
      : [];
  });
}
