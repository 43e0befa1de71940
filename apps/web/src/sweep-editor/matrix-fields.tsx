import { formatCommand, splitCommand } from '@rankwatch/core';
import { useId, useState, type ReactNode } from 'react';
import { Icon } from '../ui/icon.tsx';
import { changeAxes, readAxes } from './draft.ts';

const AXES = [
  'np',
  'hosts',
  'transport',
  'sizes',
  'engine',
  'mpi',
  'provider',
  'preconnect',
  'compute',
  'sleep',
  'env.UCX_TLS',
];

interface Row {
  axis: string;
  values: string;
}

function valuesOf(text: string): string[] {
  try {
    return splitCommand(text);
  } catch {
    // A quote has yet to be closed.
    return [text];
  }
}

/** It keeps what was typed, so it must be mounted again when the file is changed elsewhere. */
export function MatrixFields({
  text,
  onChange,
}: {
  text: string;
  onChange: (text: string) => void;
}): ReactNode {
  const [rows, setRows] = useState((): Row[] =>
    readAxes(text).map(({ name, values }) => ({ axis: name, values: formatCommand(values) })),
  );
  const listId = useId();
  function change(next: Row[]): void {
    setRows(next);
    const axes = next
      .filter(({ axis, values }) => (axis + values).trim() !== '')
      .map(({ axis, values }) => ({ name: axis.trim(), values: valuesOf(values) }));
    onChange(changeAxes(text, axes));
  }
  return (
    <fieldset className="matrix-fields">
      <legend>Matrix: an axis, and its values with spaces between</legend>
      {rows.map((row, index) => (
        <div key={index}>
          <input
            className="field"
            aria-label={`Axis ${index + 1}`}
            list={listId}
            value={row.axis}
            onChange={({ target }) => change(rows.with(index, { ...row, axis: target.value }))}
          />
          <input
            className="field"
            aria-label={`Values of axis ${index + 1}`}
            value={row.values}
            onChange={({ target }) => change(rows.with(index, { ...row, values: target.value }))}
          />
          <button
            type="button"
            className="button quiet"
            aria-label={`Remove axis ${index + 1}`}
            onClick={() => change(rows.toSpliced(index, 1))}
          >
            <Icon name="cross" />
          </button>
        </div>
      ))}
      <button type="button" className="button" onClick={() => change([...rows, { axis: '', values: '' }])}>
        Add an axis
      </button>
      <datalist id={listId}>
        {AXES.map((axis) => (
          <option key={axis} value={axis} />
        ))}
      </datalist>
    </fieldset>
  );
}
