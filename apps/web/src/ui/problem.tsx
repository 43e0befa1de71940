import type { ReactNode } from 'react';
import { Notice } from './notice.tsx';

/** Why something that the reader asked for did not happen. */
export function Problem({ text }: { text: string | null | undefined }): ReactNode {
  return (
    text && (
      <Notice hue="red" role="alert">
        {text}
      </Notice>
    )
  );
}
