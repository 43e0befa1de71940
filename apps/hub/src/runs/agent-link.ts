import type { HubMessage } from '@rankwatch/core';

/** Sends to one agent, over the connection that it has now. */
export type AgentLink = (message: HubMessage) => void;
