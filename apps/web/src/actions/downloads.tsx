import type { RunPageView } from '@rankwatch/core';
import { useMutation } from '@tanstack/react-query';
import { useId, useRef, type MouseEvent, type ReactNode } from 'react';
import { problemOf } from '../hub/hub-client.ts';
import { useStepInput } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/problem.tsx';
import { fileStemOf, runFiles, saveFile, traceFile, type RunFile } from './run-files.ts';
import './actions.css';

export function Downloads({ run }: { run: RunPageView }): ReactNode {
  const { recording, markdown, report, results } = runFiles;
  const trace = traceFile(useStepInput().step, run.stepCount);
  const files = [recording, markdown, trace, report, ...(run.benchmark ? [results] : [])];
  return <DownloadMenu id={run.id} stem={fileStemOf(run)} files={files} />;
}

/** `id` names what the files are of, and `stem` starts their names. */
export function DownloadMenu({
  id,
  stem = id,
  files,
}: {
  id: string;
  stem?: string;
  files: RunFile[];
}): ReactNode {
  const menuId = useId();
  const menu = useRef<HTMLDivElement>(null);
  const { api } = useSignedIn();
  const { mutate, error } = useMutation({
    mutationFn: async ({ ending, fetch }: RunFile) => saveFile(stem + ending, await fetch(api, id)),
  });

  function placeMenu({ currentTarget }: MouseEvent): void {
    const { bottom, left } = currentTarget.getBoundingClientRect();
    menu.current?.style.setProperty('--top', `${bottom + scrollY}px`);
    menu.current?.style.setProperty('--left', `${left}px`);
  }

  function download(file: RunFile): void {
    menu.current?.hidePopover();
    mutate(file);
  }

  return (
    <>
      <Problem text={error && `The download failed. ${problemOf(error)}`} />
      <button type="button" className="button" popoverTarget={menuId} onClick={placeMenu}>
        <Icon name="download" />
        Download
        <Icon name="down" />
      </button>
      <div ref={menu} id={menuId} popover="auto" className="panel menu">
        {files.map((file) => (
          <button key={file.name} type="button" onClick={() => download(file)}>
            <strong>{file.name}</strong> <span className="faint small">{file.about}</span>
          </button>
        ))}
      </div>
    </>
  );
}
