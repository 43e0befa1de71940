export const IS_EMPTY = true;
