import { runListingSchema, truncate, type RunListing } from '@rankwatch/core';

const LISTED_COMMAND_LENGTH = 1000;

/** A command can be megabytes long, and a list has a thousand of them. */
export function withShortCommand(listing: RunListing): RunListing {
  const command: string[] = [];
  let room = LISTED_COMMAND_LENGTH;
  for (const word of listing.command) {
    if (word.length >= room)
      return { ...listing, command: [...command, truncate(`${word}…`, Math.max(room, 1))] };
    command.push(word);
    room -= word.length + 1;
  }
  return listing;
}

/** Nothing, for one that is damaged. */
export function parseListing({ listing }: { listing: string }): RunListing[] {
  try {
    return [withShortCommand(runListingSchema.parse(JSON.parse(listing)))];
  } catch {
    return [];
  }
}
