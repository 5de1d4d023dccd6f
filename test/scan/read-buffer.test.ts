import { expect, test } from 'vitest';
import { ReadBuffer } from '../../src/scan/read-buffer.js';
import { Folder } from '../support/folder.js';

test('files stay whole while later ones are read, also those that fill the buffer or outgrow it', () => {
  const sizes = [0, 1, 2 ** 22 - 1, 0, 5, 3 * 2 ** 20, 2 ** 23, 7];
  const contents = sizes.map((size, index) => Buffer.alloc(size, `file ${index};`));
  const folder = new Folder({ ...contents });
  const buffer = new ReadBuffer();
  const read = contents.map((_, index) => buffer.read(folder.path(String(index))));
  expect(read.map((content, index) => content.equals(contents[index]))).toEqual(sizes.map(() => true));
});
