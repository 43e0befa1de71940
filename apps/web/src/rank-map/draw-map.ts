import { formatPercent, WAIT_LEVELS } from '@rankwatch/core';
import { stateLooks } from '../ranks/state-look.ts';
import type { Hue } from '../theme/hue.ts';
import type { Look } from '../ui/badge.tsx';
import { drawRings, shortened, strokeIcon } from '../ui/canvas-marks.ts';
import type { DrawContext } from '../ui/canvas.tsx';
import type { Cell } from './map-cells.ts';
import { hostAt, LABEL_HEIGHT, MARGIN, type MapLayout } from './map-layout.ts';

/** From this side up, a cell shows its rank's number under its glyph. */
const NUMBERED_SIDE = 30;
/** Under this side a cell is easy to miss, so culprits get a ring, unless they are too many to miss. */
const RINGED_SIDE = 14;
const MAX_RINGS = 32;
const MAX_CALLOUTS = 3;
const MAX_NAMED_CELLS = 1024;
/** A tile is drawn for each step of useful time. */
const SHARE_STEPS = 50;

/** More useful time is both darker and fuller. Text stays readable on the darkest. */
export const opacityOfShare = (useful: number): number => 0.2 + 0.4 * useful;

/** `shareHue` is that of useful time. */
export function drawMap(drawing: DrawContext, layout: MapLayout, cells: Cell[], shareHue: Hue): void {
  const culprits = cells.filter(({ isCulprit }) => isCulprit);
  const [marked, hue] =
    culprits.length > 0
      ? [culprits, 'red' as const]
      : [cells.filter(({ isNamed }) => isNamed), 'blue' as const];
  drawCells(drawing, layout, cells, shareHue);
  if (layout.hasLabels) drawLabels(drawing, layout, culprits);
  if (layout.side < RINGED_SIDE && marked.length <= MAX_RINGS) {
    const half = layout.side / 2;
    const centres = marked.map(({ place }) => ({ x: place.x + half, y: place.y + half }));
    drawRings(drawing, centres, half + MARGIN - 2, hue);
  }
  if (!layout.hasLabels) drawCallouts(drawing, layout, marked, hue);
}

function lookOf({ state, share }: Cell): Pick<Look, 'hue' | 'icon'> {
  if (share === undefined) return stateLooks[state];
  return share === null ? stateLooks.unwatched : { hue: 'grey', icon: 'pulse' };
}

function colorsOf({ color }: DrawContext, cell: Cell): { fill: string; ink: string } {
  const [{ hue }, { isCulprit }] = [lookOf(cell), cell];
  return isCulprit
    ? { fill: color('red'), ink: color('surface') }
    : { fill: color(`${hue}-wash`), ink: color(hue) };
}

/** Thousands of cells look alike, so each look is drawn once and then stamped. */
function drawCells(drawing: DrawContext, { side }: MapLayout, cells: Cell[], shareHue: Hue): void {
  const { context } = drawing;
  const tiles = new Map<string, HTMLCanvasElement>();
  context.textAlign = 'center';
  for (const cell of cells) {
    const { state, isCulprit, isNamed, level, share } = cell;
    const key = `${state} ${isCulprit} ${isNamed} ${level} ${share && Math.round(share.useful * SHARE_STEPS)}`;
    const tile = tiles.get(key) ?? createTile(drawing, cell, side, shareHue);
    tiles.set(key, tile);
    const { x, y } = cell.place;
    context.drawImage(tile, x, y, side, side);
    if (side < NUMBERED_SIDE) continue;
    context.fillStyle =
      share || (level > 0 && !isCulprit) ? drawing.color('ink') : colorsOf(drawing, cell).ink;
    if (share) context.fillText(formatPercent(share.useful), x + side / 2, y + side * 0.32, side - 6);
    context.fillText(String(cell.rank), x + side / 2, y + side * 0.74);
  }
}

function createTile(drawing: DrawContext, cell: Cell, side: number, shareHue: Hue): HTMLCanvasElement {
  const tile = document.createElement('canvas');
  tile.width = tile.height = Math.round(side * devicePixelRatio);
  const context = tile.getContext('2d');
  if (!context) return tile;
  const { fill, ink } = colorsOf(drawing, cell);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = fill;
  context.roundRect(0, 0, side, side, side / 7);
  context.fill();
  context.clip();
  if (cell.share) {
    context.fillStyle = drawing.color(shareHue);
    // Small cells that are partly filled read as stripes, so they get that colour spread evenly.
    const { useful } = cell.share;
    const [height, strength] = side < RINGED_SIDE ? [1, useful] : [useful, 1];
    context.globalAlpha = strength * opacityOfShare(useful);
    context.fillRect(0, side * (1 - height), side, side);
  } else if (cell.level > 0 && !cell.isCulprit) {
    // A longer wait is both darker and fuller.
    context.fillStyle = ink;
    context.globalAlpha = (0.6 * cell.level) / WAIT_LEVELS;
    context.fillRect(0, side * (1 - cell.level / WAIT_LEVELS), side, side);
  } else if (!cell.isCulprit || side >= RINGED_SIDE) {
    drawGlyph(context, cell, side, ink);
  }
  if (cell.isNamed) {
    context.globalAlpha = 1;
    context.strokeStyle = drawing.color('blue');
    // The outer half of the line is clipped.
    context.lineWidth = side < RINGED_SIDE ? 3 : 5;
    context.beginPath();
    context.roundRect(0, 0, side, side, side / 7);
    context.stroke();
  }
  return tile;
}

function drawGlyph(context: CanvasRenderingContext2D, cell: Cell, side: number, ink: string): void {
  const isNumbered = side >= NUMBERED_SIDE;
  const glyphSide = isNumbered ? side * 0.36 : Math.min(side, 6 + side * 0.35);
  const inset = (side - glyphSide) / 2;
  context.strokeStyle = ink;
  strokeIcon(
    context,
    lookOf(cell).icon,
    inset,
    isNumbered ? side * 0.16 : inset,
    glyphSide,
    side < RINGED_SIDE ? 1.6 : 2,
  );
}

function drawLabels(
  { context, color }: DrawContext,
  { places, blockWidth }: MapLayout,
  culprits: Cell[],
): void {
  const blamed = new Set(culprits.map(({ place }) => place.block));
  context.textAlign = 'left';
  for (const block of new Set(places.map((place) => place.block))) {
    context.fillStyle = color(blamed.has(block) ? 'red' : 'ink-faint');
    context.fillText(
      shortened(context, block.hosts[0]?.name ?? '', blockWidth),
      block.x,
      block.y + LABEL_HEIGHT / 2 - 1,
    );
  }
}

/**
 * Where there is no room to name every host, the culprits' are named beside them. None covers a culprit or another.
 * A slow rank is no bad host, so it goes by its number.
 */
function drawCallouts(
  { context, color, width, height }: DrawContext,
  { side }: MapLayout,
  culprits: Cell[],
  hue: Hue,
): void {
  if (culprits.length > MAX_NAMED_CELLS) return;
  const firsts = new Map(
    culprits
      .toReversed()
      .map(({ place, rank, isCulprit }) => [isCulprit ? hostAt(place, rank) : `Rank ${rank}`, place]),
  );
  if (firsts.size > MAX_CALLOUTS) return;
  const taken = culprits.map(({ place: { x, y } }) => ({ x, y, width: side, height: side }));
  context.textAlign = 'left';
  for (const [name, { x, y }] of firsts) {
    const text = shortened(context, name, width / 3);
    const size = { width: context.measureText(text).width + 10, height: LABEL_HEIGHT };
    const [left, top] = [
      Math.min(width - size.width, Math.max(0, x + (side - size.width) / 2)),
      y + (side - size.height) / 2,
    ];
    const reach = MARGIN + 2;
    const box = [
      { x: left, y: y - reach - size.height, ...size },
      { x: left, y: y + side + reach, ...size },
      { x: x + side + reach, y: top, ...size },
      { x: x - reach - size.width, y: top, ...size },
    ].find(
      (each) =>
        each.x >= 0 &&
        each.y >= 0 &&
        each.x + each.width <= width &&
        each.y + each.height <= height &&
        !taken.some((other) => overlap(each, other)),
    );
    if (!box) continue;
    taken.push(box);
    context.fillStyle = color(hue);
    context.beginPath();
    context.roundRect(box.x, box.y, box.width, box.height, 4);
    context.fill();
    context.fillStyle = color('surface');
    context.fillText(text, box.x + 5, box.y + box.height / 2 + 0.5);
  }
}

type Box = Pick<DOMRect, 'x' | 'y' | 'width' | 'height'>;

const overlap = (a: Box, b: Box): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
