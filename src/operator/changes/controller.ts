/** Keeps the change log, and reports outages with their suspects. */
import type { KubeObject } from '../../kube/objects.js';
import type { LiveCluster } from '../cluster/live-cluster.js';
import { type Controller, DONE } from '../runtime/controller.js';
import { AGENT } from '../traffic/fleet.js';
import type { Traffic } from '../traffic/traffic.js';
import { LogKeeper } from './log-keeper.js';
import { OutageReporter } from './outage-reporter.js';

const [CHANGES, TRAFFIC, SAVE] = ['changes', 'traffic', 'save'];

/** With `guardOnly` there is no Network of netrule's own, so the Events are about the agent's DaemonSet. */
export const changesController = (live: LiveCluster, traffic: Traffic, { guardOnly = false } = {}): Controller => ({
  name: 'changes',
  // It stores the log in its own namespace.
  rules: [
    { apiGroups: [''], resources: ['nodes'], verbs: ['list', 'watch'] },
    { apiGroups: ['apps'], resources: ['daemonsets', 'deployments'], verbs: ['list', 'watch'] },
  ],
  setup(context) {
    const { namespace, signal } = context;
    const agent = { apiVersion: 'apps/v1', kind: 'DaemonSet', metadata: { namespace, name: AGENT } };
    const subject = (): KubeObject => (!guardOnly && live.managed[0]?.object) || agent;
    const keeper = new LogKeeper(context, CHANGES, () => [TRAFFIC, SAVE].forEach((key) => context.enqueue(key)));
    const reporter = new OutageReporter(context, keeper, subject, guardOnly);
    live.subscribe(() => context.enqueue(CHANGES), signal);
    traffic.subscribe(() => context.enqueue(TRAFFIC), signal);
    context.enqueue(CHANGES);
    return async (key) => {
      await keeper.load();
      if (key === TRAFFIC) return reporter.report(traffic.current());
      if (key === SAVE) return keeper.save();
      const cluster = live.current();
      if (cluster) await keeper.follow(cluster);
      return DONE;
    };
  },
});
