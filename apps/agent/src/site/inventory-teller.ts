import type { FromAgent, Inventory } from '@rankwatch/core';

/** Tells a hub what the host has, whenever that differs from what it was last told. */
export class InventoryTeller {
  readonly #send: (message: FromAgent<'inventory'>) => void;
  #told = '';

  constructor(send: (message: FromAgent<'inventory'>) => void) {
    this.#send = send;
  }

  tell(inventory: Inventory): void {
    if (this.#told !== (this.#told = JSON.stringify(inventory))) this.#send({ type: 'inventory', inventory });
  }

  /** For a new connection. */
  forget(): void {
    this.#told = '';
  }
}
