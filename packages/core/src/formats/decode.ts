import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** UTF-8, or the UTF-16 that a byte-order mark names. The mark is no part of the text. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes);
