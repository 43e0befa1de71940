import { useState, type ReactNode } from 'react';
import { useSelectRank } from '../run/selection.ts';

export function GoToRank({ worldSize }: { worldSize: number }): ReactNode {
  const select = useSelectRank();
  const [text, setText] = useState('');
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        select(Number(text));
      }}
    >
      <input
        className="field go-to-rank"
        type="number"
        aria-label="Go to rank"
        placeholder="Go to rank"
        required
        min={0}
        max={worldSize - 1}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </form>
  );
}
