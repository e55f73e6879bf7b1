/** The network between the machines: a bridge on the control plane's machine, and the faults that it can be given. */
import { randomBytes } from 'node:crypto';
import { CONTROL_PLANE, type Family, MACHINE_PREFIX, MAX_MTU } from './addresses.js';
import type { Machine } from './machine.js';

/** Ends a fault. */
export type Repair = () => Promise<void>;

export interface Port {
  protocol: 'tcp' | 'udp';
  port: number;
}

export class Switch {
  constructor(private readonly host: Machine) {}

  async create(families: readonly Family[]): Promise<void> {
    const commands = [
      'link set lo up',
      'link add lan address 02:77:00:00:00:01 type bridge mcast_snooping 0',
      `link set lan mtu ${MAX_MTU} up`,
      ...families.map((family) => `address add ${CONTROL_PLANE[family]}/${MACHINE_PREFIX[family]} dev lan nodad`),
      // The control plane must reach a node whatever MTU a test gives its link.
      `route add ${CONTROL_PLANE[4].replace(/1$/, '0')}/25 dev lan mtu 1280`,
    ];
    await this.host.run(['ip', '-batch', '-'], { stdin: commands.join('\n') });
  }

  /** Gives the machine an `eth0`. The switch's end is named after the machine. */
  async plugIn(machine: Machine, mac: string, mtu: number): Promise<void> {
    const peer = `name eth0 address ${mac} mtu ${mtu} netns ${machine.processId}`;
    const commands = [
      `link add ${machine.name} mtu ${mtu} type veth peer ${peer}`,
      `link set ${machine.name} master lan up`,
    ];
    await this.host.run(['ip', '-batch', '-'], { stdin: commands.join('\n'), outside: 'pid' });
  }

  /** The kernel removes the link of a stopped machine too, but in its own time. */
  async unplug({ name }: Machine): Promise<void> {
    await this.host.run(`ip link delete ${name} || ! ip link show ${name}`);
  }

  async setMtu(machine: Machine, mtu: number): Promise<void> {
    await this.host.run(['ip', 'link', 'set', machine.name, 'mtu', String(mtu)]);
  }

  /** Drops what two nodes send to each other: everything, what goes to one port, or packets above a size. */
  async drop(a: Machine, b: Machine, only?: Port | { above: number }): Promise<Repair> {
    const table = `bridge fault_${randomBytes(4).toString('hex')}`;
    const ends = `{ "${a.name}", "${b.name}" }`;
    const match = !only ? '' : 'above' in only ? `meta length > ${only.above}` : `${only.protocol} dport ${only.port}`;
    const rule = `iifname ${ends} oifname ${ends} ${match} drop`;
    await this.#nft(`table ${table} {\n chain forward {\n type filter hook forward priority 0\n ${rule}\n }\n}`);
    return () => this.#nft(`delete table ${table}`);
  }

  async #nft(rules: string): Promise<void> {
    await this.host.run(['nft', '--file', '-'], { stdin: `${rules}\n` });
  }
}
