import type { RankSleep, RankState } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Icon } from '../ui/icon.tsx';
import { sleepLooks, stateLooks } from './state-look.ts';
import './ranks.css';

/** A state's name, beside the tile that stands for it in the map. */
export function StateLabel({ state, sleep }: { state: RankState; sleep?: RankSleep }): ReactNode {
  const { hue, icon, label, meaning } = { ...stateLooks[state], ...(sleep && sleepLooks[sleep]) };
  return (
    <span className="state-label" title={meaning}>
      <span className="state-tile" data-hue={hue}>
        <Icon name={icon} />
      </span>
      {label}
    </span>
  );
}
