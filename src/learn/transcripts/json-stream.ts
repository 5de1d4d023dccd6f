import { createReadStream } from 'node:fs';
import type { ParsedElementInfo } from '@streamparser/json';

const BOM = Buffer.from('\uFEFF');

/** Gives the values at those paths as they are read. Without `keepStack`, each is then forgotten. False if the JSON is damaged. */
export async function streamJson(
  path: string,
  paths: string[],
  keepStack: boolean,
  onValue: (found: ParsedElementInfo) => void,
): Promise<boolean> {
  const { JSONParser } = await import('@streamparser/json');
  const parser = new JSONParser({ paths, keepStack, stringBufferSize: 64 * 1024 });
  let isWhole = true;
  let failure: { error: unknown } | undefined;
  parser.onValue = (found) => {
    try {
      if (!failure) onValue(found);
    } catch (error) {
      // The parser would take it for damage.
      failure = { error };
    }
  };
  parser.onError = () => {
    isWhole = false;
  };
  let isFirst = true;
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    parser.write(isFirst && chunk.subarray(0, BOM.length).equals(BOM) ? chunk.subarray(BOM.length) : chunk);
    isFirst = false;
    if (failure) throw failure.error;
    if (!isWhole) return false;
  }
  if (!parser.isEnded) parser.end();
  return isWhole;
}
