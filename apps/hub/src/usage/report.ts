import {
  drainCommand,
  formatDay,
  groupBy,
  sumOf,
  type HangCost,
  type HostInJobs,
  type UsageGrouping,
  type UsageReport,
  type UsageTotals,
  type WaitingCost,
} from '@rankwatch/core';
import type { DayRow, WaitSum } from '../store/usage-tables.ts';
import { nextTurn, SLICE_MS } from '../slices.ts';
import { USAGE_KEPT } from '../store/usage-retention.ts';
import type { HangSum, HostGrounds, UsageStore } from '../store/usage-store.ts';
import { DAY_MS, dayOf } from './record.ts';

const HOUR_MS = 3_600_000;
const LISTED_NAMES = 20;

/** Day 0 was a Thursday. */
const mondayOf = ({ day }: { day: number }): number => day - ((day + 3) % 7);

function costOf(rows: HangSum[]): HangCost {
  return {
    stuckCoreHours: sumOf(rows, ({ coreMs }) => coreMs) / HOUR_MS,
    hangs: sumOf(rows, ({ hangs }) => hangs),
  };
}

function waitingOf(rows: WaitSum[]): WaitingCost {
  return {
    waitingCoreHours: sumOf(rows, ({ coreMs }) => coreMs) / HOUR_MS,
    sampledCoreHours: sumOf(rows, ({ sampledCoreMs }) => sampledCoreMs) / HOUR_MS,
  };
}

function totalsOf(days: DayRow[], hangs: HangSum[], waits: WaitSum[]): UsageTotals {
  const [jobs, watchedJobs] = [sumOf(days, (day) => day.jobs), sumOf(days, (day) => day.watchedJobs)];
  const watchedCoreHours = sumOf(days, ({ coreMs }) => coreMs) / HOUR_MS;
  return {
    watchedCoreHours,
    ...costOf(hangs),
    ...waitingOf(waits),
    jobs,
    watchedJobs,
    watchedShare: jobs > 0 ? watchedJobs / jobs : null,
  };
}

const selfReportedHours = (rows: { selfReportedCoreMs: number }[]): number =>
  sumOf(rows, ({ selfReportedCoreMs }) => selfReportedCoreMs) / HOUR_MS;

export async function readReport(
  store: UsageStore,
  since: number,
  owner: string | null,
): Promise<Omit<UsageReport, 'storeProblem'>> {
  let sliceEndsAt = performance.now() + SLICE_MS;
  async function letOthersRun(): Promise<void> {
    if (performance.now() < sliceEndsAt) return;
    await nextTurn();
    sliceEndsAt = performance.now() + SLICE_MS;
  }
  const today = dayOf(Date.now());
  const query = { owner, fromDay: Math.max(dayOf(since), today - USAGE_KEPT.days + 1) };
  const [days, hangs] = [await store.days(query), await store.hangDays(query)];
  const waits = await store.waitDays(query);
  const totals = totalsOf(days, hangs, waits);

  const [daysByWeek, hangsByWeek] = [groupBy(days, mondayOf), groupBy(hangs, mondayOf)];
  const waitsByWeek = groupBy(waits, mondayOf);
  const weeks: UsageReport['weeks'] = [];
  for (let monday = Math.min(...daysByWeek.keys()); monday <= today; monday += 7)
    weeks.push({
      week: formatDay(monday * DAY_MS),
      ...totalsOf(daysByWeek.get(monday) ?? [], hangsByWeek.get(monday) ?? [], waitsByWeek.get(monday) ?? []),
    });

  async function by(grouping: UsageGrouping): Promise<UsageReport['by'][UsageGrouping]> {
    await letOthersRun();
    const rows = await store.hangsBy(grouping, query, LISTED_NAMES + 1);
    const listed = rows.slice(0, LISTED_NAMES);
    const { stuckCoreHours, hangs: count } = costOf(listed);
    const others = {
      name: null,
      stuckCoreHours: totals.stuckCoreHours - stuckCoreHours,
      hangs: totals.hangs - count,
    };
    return [
      ...listed.map((row) => ({ name: row.name, ...costOf([row]) })),
      ...(rows.length > LISTED_NAMES ? [others] : []),
    ];
  }

  const hostsOn = (grounds: HostGrounds): Promise<HostInJobs[]> =>
    letOthersRun().then(() => store.repeatedHosts(grounds, query.fromDay * DAY_MS, owner));

  return {
    since: query.fromDay * DAY_MS,
    owner,
    ...totals,
    selfReported: {
      watchedCoreHours: selfReportedHours(days),
      stuckCoreHours: selfReportedHours(hangs),
      waitingCoreHours: selfReportedHours(waits),
    },
    weeks,
    by: {
      kind: await by('kind'),
      account: await by('account'),
      application: await by('application'),
      owner: await by('owner'),
    },
    mostWaiting: {
      jobs: (await store.waitingJobs(query)).map((row) => ({
        run: row.run,
        job: row.job,
        owner: row.owner,
        application: row.application,
        ...waitingOf([row]),
      })),
      applications: (await store.waitingApplications(query)).map((row) => ({
        name: row.name,
        ...waitingOf([row]),
      })),
    },
    repeatedHosts: (await hostsOn('findings')).map((host) => ({ ...host, drainCommand: drainCommand(host) })),
    slowHosts: await hostsOn('advisories'),
    hostsOfSlowRanks: await hostsOn('slow-ranks'),
  };
}
