/** Real agents on loopback addresses. Their plans never name DNS or the API server, so nothing leaves this machine. */
import { spawn } from 'node:child_process';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { NETRULE } from './command.js';
import { eventually } from './eventually.js';

export async function startAgent(folder, host, port, env = {}) {
  const own = join(folder, host);
  mkdirSync(own, { recursive: true });
  const args = ['agent', `--listen=${host}:${port}`, `--service-port=${port + 1}`, `--plan=${own}`];
  const child = spawn(process.execPath, [NETRULE, ...args], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const lines = [];
  createInterface(child.stdout).on('line', (line) => lines.push(line));
  await eventually(() => lines.length > 0);
  const report = () => (lines.length > 1 ? JSON.parse(lines.at(-1)) : undefined);
  const write = (name, text) => {
    writeFileSync(join(own, 'next'), text);
    renameSync(join(own, 'next'), join(own, name));
  };
  return {
    child,
    report,
    write,
    plan: (plan) => write('plan', JSON.stringify({ self: host, peers: [], targets: [], targetEveryMs: 2000, ...plan })),
    /** Waits for a report that fits, and returns it. */
    says: (fits) => eventually(() => report() && fits(report()) && report()),
    readiness: async () => (await fetch(`http://${host}:${port}/ready`)).status,
  };
}
