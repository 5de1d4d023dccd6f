import { extractText, getDocumentProxy } from 'unpdf';

/** One line for each printed line, and an empty one between pages. */
export async function pdfToText(bytes: Uint8Array): Promise<string> {
  const pdf = await getDocumentProxy(Uint8Array.from(bytes), {
    verbosity: 0,
    isEvalSupported: false,
    stopAtErrors: true,
  });
  try {
    const { text: pages } = await extractText(pdf, { mergePages: false });
    // NFKC takes ligatures apart, so that "ﬁle" can be found as "file".
    return pages
      .map((page) =>
        page
          .normalize('NFKC')
          .replace(/(?![\t\n])\p{Cc}/gu, ' ')
          .trim(),
      )
      .join('\n\n');
  } finally {
    await pdf.destroy();
  }
}
