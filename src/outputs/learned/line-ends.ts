/** Makes an edit that thinks in LF keep a file's CRLF and its byte order mark. A file of mixed line ends is left mixed. */
export function keepingForm(text: string, edit: (plain: string) => string): string {
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const body = text.slice(bom.length);
  const isCrlf = body.includes('\r\n') && !/(?<!\r)\n/.test(body);
  return bom + (isCrlf ? edit(body.replaceAll('\r\n', '\n')).replaceAll('\n', '\r\n') : edit(body));
}
