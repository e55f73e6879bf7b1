/** What the policies and the webhook agree on: their name, whose writes pass, and when a resource is not judged. */
import { LIFT_ANNOTATION, type Mode, type Publication, recordHolder } from '../../admission/policy.js';
import type { Resource } from '../../language/program.js';
import type { LiveCluster } from '../cluster/live-cluster.js';
import { OUR_MANAGERS, PROFILES } from '../manage/profiles.js';
import { FIELD_MANAGER } from '../manage/sources.js';
import type { Stored } from '../manage/stored.js';
import { GUARD_NAME, type Installation, OPERATOR_NAMESPACE } from '../runtime/installation.js';
import type { ListenAddress } from '../runtime/listeners.js';

export interface AdmissionOptions {
  admission?: Mode;
  guardOnly?: boolean;
  /** Where the webhook listens. By default it has no address, unless the API server is on loopback. */
  webhookAddress?: ListenAddress;
  /** The name of a Service in netrule's namespace, through which the API server is to call that address. */
  webhookService?: string;
}

const NAME = 'netrule';

export const installationName = (guardOnly = false): string => (guardOnly ? GUARD_NAME : NAME);

/** The accounts under which the upstream operator has run. It writes its defaults back into the resource. */
const UPSTREAM_USERS = ['cluster-network-operator', 'default'].map(
  (name) => `system:serviceaccount:${OPERATOR_NAMESPACE}:${name}`,
);

export function publicationOf(mode: Publication['mode'], { namespace }: Installation, guardOnly = false): Publication {
  const common = { mode, name: installationName(guardOnly) };
  if (guardOnly) return { ...common, operator: { users: UPSTREAM_USERS, fieldManagers: [] } };
  return {
    ...common,
    operator: {
      users: [`system:serviceaccount:${namespace}:${NAME}`],
      fieldManagers: [FIELD_MANAGER, ...OUR_MANAGERS],
    },
    vital: PROFILES.filter(({ outlivesDeletion }) => outlivesDeletion).map(({ resource }) => resource),
  };
}

/** The managed resource whose record decides about this one. A guarded resource has none. */
export function managedBy(live: LiveCluster, resource: Resource): Stored | undefined {
  const holder = recordHolder(live.packs.rules, resource);
  return live.managed.find(({ profile }) => profile.resource === holder?.name);
}

/** The operator judges nothing while a pack is broken, and an administrator may have lifted admission to force a change. */
export function isSuspended(live: LiveCluster, resource: Resource): boolean {
  const stored = managedBy(live, resource);
  return !!stored && (live.packFault !== undefined || LIFT_ANNOTATION in stored.records.annotations);
}
