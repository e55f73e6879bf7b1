/** Decides which traffic failures a rollout did not cause: only those that began before it changed anything. */
import intersection from 'lodash/intersection.js';
import uniq from 'lodash/uniq.js';
import { describeFailure, type Failure, failureKey, type TrafficState } from '../traffic/traffic.js';

const anywhere = ({ probe, family }: Pick<Failure, 'probe' | 'family'>) => `${probe} *${family ?? ''}`;
const withAnyPeer = (probe: string, node: string | undefined) => `${probe} ${node} *`;

/**
 * `samples` holds the failures that each of a few nodes found when it was asked. A probe that fails on all of them,
 * such as DNS where none is installed, would fail on any other.
 */
export function excusesFor({ failures, causes }: TrafficState, samples: Failure[][]): string[] {
  const unpaired = samples.map((each) => each.filter(({ peer }) => !peer).map(anywhere));
  const folded = causes.flatMap(({ probe, scope, nodes }) =>
    scope === 'cluster'
      ? [anywhere({ probe })]
      : scope === 'nodes'
        ? nodes.map((node) => withAnyPeer(probe, node))
        : [],
  );
  return uniq([...[...failures, ...samples.flat()].map(failureKey), ...intersection(...unpaired), ...folded]);
}

export function unexcused(failures: Failure[], excuses: string[] = []): Failure[] {
  if (failures.length === 0) return failures;
  const known = new Set(excuses);
  const isKnown = (failure: Failure): boolean => {
    const { probe, node, peer } = failure;
    const keys = [failureKey(failure), anywhere(failure), anywhere({ probe })];
    if ([...keys, withAnyPeer(probe, node), withAnyPeer(probe, peer)].some((key) => known.has(key))) return true;
    // If no packet passed before, a failure of only the large packets is an improvement.
    return probe === 'size' && isKnown({ ...failure, probe: 'pod' });
  };
  return failures.filter((failure) => !isKnown(failure));
}

/** Whether so little works that a change cannot be proved, and must not be kept waiting. */
export const isDown = ({ causes }: TrafficState): boolean =>
  causes.some(({ probe, scope }) => scope === 'cluster' && (probe === 'pod' || probe === 'service'));

export const describeFailures = ([first, ...rest]: Failure[]): string =>
  `${describeFailure(first!)}${rest.length > 0 ? `, and ${rest.length} more` : ''}`;
