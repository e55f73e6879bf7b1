/** The command line. Each command's file exports `define`, and is loaded only when it is needed. */
import { run, type Load } from './run.js';

const COMMANDS: Record<string, Load> = {
  map: () => import('./commands/map.js'),
  check: () => import('./commands/check.js'),
  explain: () => import('./commands/explain.js'),
  diff: () => import('./commands/diff.js'),
  plan: () => import('./commands/plan.js'),
  render: () => import('./commands/render.js'),
  admission: () => import('./commands/admission.js'),
  status: () => import('./commands/status.js'),
  history: () => import('./commands/history.js'),
  set: () => import('./commands/set.js'),
  pause: () => import('./commands/pause.js'),
  resume: () => import('./commands/resume.js'),
  new: () => import('./commands/new.js'),
  lint: () => import('./commands/lint.js'),
  fmt: () => import('./commands/fmt.js'),
  test: () => import('./commands/test.js'),
  pack: () => import('./commands/pack.js'),
  lsp: () => import('./commands/lsp.js'),
  operator: () => import('./commands/operator.js'),
  agent: () => import('./commands/agent.js'),
  'probe-mtu': () => import('./commands/probe-mtu.js'),
  'probe-node': () => import('./commands/probe-node.js'),
  'check-endpoints': () => import('./commands/check-endpoints.js'),
};

export const main = (args: string[]): Promise<void> => run(COMMANDS, args);
