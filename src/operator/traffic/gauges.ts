/** The metrics of traffic. No series names a node, so their number is the same in any cluster. */
import uniq from 'lodash/uniq.js';
import type { Metrics } from '../runtime/metrics.js';
import type { Fleet } from './fleet.js';
import { PROBES, type TrafficState } from './traffic.js';

const STATES: TrafficState['state'][] = ['unchecked', 'uncertain', 'passing', 'failing'];

export function setTrafficGauges(metrics: Metrics, { agents }: Fleet, traffic: TrafficState): void {
  const { state, failures, down, silent } = traffic;
  const states = metrics.gauge('netrule_traffic_state', '1 for the state that traffic is in.', ['state']);
  for (const each of STATES) states.set({ state: each }, Number(each === state));

  const help = 'Nodes on which a probe fails, of those whose reports were read.';
  const failing = metrics.gauge('netrule_traffic_failing_nodes', help, ['probe']);
  for (const probe of PROBES)
    failing.set({ probe }, uniq(failures.filter((each) => each.probe === probe).map(({ node }) => node)).length);

  const nodes = metrics.gauge('netrule_traffic_nodes', 'Nodes, by what their agents say.', ['state']);
  const unheard = new Set([...down, ...silent.map(({ node }) => node)]);
  const heard = [...agents.values()].filter(({ node }) => !unheard.has(node));
  const passing = heard.filter(({ ready }) => ready).length;
  const counts = { passing, failing: heard.length - passing, silent: silent.length, down: down.length };
  for (const [each, count] of Object.entries(counts)) nodes.set({ state: each }, count);
}
