/** Lists as long as a run has ranks. `Array.from` takes ten times as long over them. */

export function blankList<Item>(length: number): (Item | undefined)[] {
  // oxlint-disable-next-line unicorn/no-new-array -- It is the length.
  return new Array<Item | undefined>(length).fill(undefined);
}

export function zeroes(length: number): number[] {
  // oxlint-disable-next-line unicorn/no-new-array -- It is the length.
  return new Array<number>(length).fill(0);
}

export function countUp(length: number): number[] {
  const numbers = zeroes(length);
  for (let index = 0; index < length; index++) numbers[index] = index;
  return numbers;
}

/** As `filter`, but the list itself if nothing goes. What `filter` makes has room for 17, which adds up over all ranks. */
export function keep<Item>(items: Item[], isWanted: (item: Item) => boolean): Item[] {
  return items.every(isWanted) ? items : items.filter(isWanted);
}
