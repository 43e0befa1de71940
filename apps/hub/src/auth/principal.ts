import type { Principal } from '@rankwatch/core';

export type { Principal };

export function seesEveryRun({ role }: Principal): boolean {
  return role === 'viewer' || role === 'operator';
}

export function maySee(principal: Principal, owner: string): boolean {
  return seesEveryRun(principal) || (principal.role === 'user' && principal.person === owner);
}

export function mayReportFor({ role, person }: Principal, host: string): boolean {
  return role === 'agent' ? person === host : role !== 'viewer';
}

/** A host is no person, so what is reported with its token belongs to a name that no person can have. */
export function ownerFor({ role, person }: Principal): string {
  return role === 'agent' ? `agent:${person}` : person;
}
