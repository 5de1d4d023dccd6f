export const FLAG_MARK = 'JADE-FLAG:';
/** A comment that the host puts above a hit. The scanner leaves its line out. */
export const FLAG_LINE = /^\s*(?:\/\/|#|<!--)\s*JADE-FLAG:/;
