import type { Principal } from '@rankwatch/core';

export type { Principal };

export function seesEveryRun({ role }: Principal): boolean {
  return role === 'viewer' || role === 'operator';
}

export function maySee(principal: Principal, owner: string): boolean {
  return seesEveryRun(principal) || (principal.role === 'user' && principal.person === owner);
}

export function mayReportFor({ role, person }: Principal, host: string): boolean {
  return role === 'agent' ? person === host : role === 'user' || role === 'operator';
}

/** Site rights: to report other people's jobs, and to vouch for Unix users. */
export function mayRunSite(principal: Principal): boolean {
  return principal.role === 'operator' || (principal.role === 'agent' && principal.mayRunSite === true);
}

/** A host is no person, so what is reported with its token belongs to a name that no person can have. */
export function ownerFor({ role, person }: Principal): string {
  return role === 'agent' ? `agent:${person}` : person;
}
