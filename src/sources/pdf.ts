import { extractText, getDocumentProxy } from 'unpdf';

/** Bitmap fonts from TeX carry no Unicode table, so their ligatures, quotes and dashes come as their own codes. */
const TEX_GLYPHS: Record<number, string> = {
  16: '“',
  17: '”',
  21: '–',
  22: '—',
  27: 'ff',
  28: 'fi',
  29: 'fl',
  30: 'ffi',
  31: 'ffl',
  136: '•',
};

/** One line for each printed line, and an empty one between pages. */
export async function pdfToText(bytes: Uint8Array): Promise<string> {
  const pdf = await getDocumentProxy(Uint8Array.from(bytes), {
    verbosity: 0,
    isEvalSupported: false,
    stopAtErrors: true,
  });
  try {
    const { text: pages } = await extractText(pdf, { mergePages: false });
    const spell = (page: string) => page.replace(/(?![\t\n])\p{Cc}/gu, (code) => TEX_GLYPHS[code.charCodeAt(0)] ?? ' ');
    // NFKC takes ligatures apart, so that "ﬁle" can be found as "file".
    return pages.map((page) => spell(page.normalize('NFKC')).trim()).join('\n\n');
  } finally {
    await pdf.destroy();
  }
}
