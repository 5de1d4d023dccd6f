import type { SourceErrorType } from '../core/evidence/source.js';

/** Why one source could not be read. It is recorded in the index, and stops no other source. */
export class SourceFailure extends Error {
  readonly type: SourceErrorType;
  readonly httpStatus: number | undefined;

  constructor(type: SourceErrorType, message: string, httpStatus?: number) {
    super(message);
    this.type = type;
    this.httpStatus = httpStatus;
  }
}

export const SAVE_THE_PAGE = 'Open it in a browser, save the page, and give that file as the source.';
