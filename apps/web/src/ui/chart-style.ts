/** What every chart's axes and tooltip look like. */
export const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--ink-faint)', fontSize: 11 } };

export const TOOLTIP = {
  isAnimationActive: false,
  separator: ': ',
  cursor: { stroke: 'var(--ink-faint)' },
  wrapperClassName: 'chart-tooltip',
  itemStyle: { color: 'var(--ink-soft)', padding: 0 },
};
