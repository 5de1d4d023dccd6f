/** Makes an edit that thinks in LF keep a file's CRLF and its byte order mark. A file of mixed line ends is left mixed. */
export function keepingForm(text: string, edit: (plain: string) => string): string {
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const body = text.slice(bom.length);
  const isCrlf = body.includes('\r\n') && !/(?<!\r)\n/.test(body);
  return bom + (isCrlf ? edit(body.replaceAll('\r\n', '\n')).replaceAll('\n', '\r\n') : edit(body));
}

/** Adds a line after the last one that is `alike`, or at the end, after a blank line. */
export function withLine(text: string, line: string, alike: RegExp): string {
  return keepingForm(text, (plain) => {
    const lines = plain.split('\n');
    const last = lines.findLastIndex((one) => alike.test(one));
    if (last >= 0) return lines.toSpliced(last + 1, 0, line).join('\n');
    if (plain === '') return `${line}\n`;
    return plain.endsWith('\n') ? `${plain}\n${line}\n` : `${plain}\n\n${line}`;
  });
}

/** Undoes `withLine`, with the blank line that it added. */
export function withoutLine(text: string, isIt: (line: string) => boolean): string {
  return keepingForm(text, (plain) => {
    const lines = plain.split('\n');
    const own = lines.findIndex(isIt);
    if (own < 0) return plain;
    const isAlone = lines[own - 1] === '' && !lines[own + 1];
    return (isAlone ? lines.toSpliced(own - 1, 2) : lines.toSpliced(own, 1)).join('\n');
  });
}
