/** containerd on the lab's machines. */
import type { Readable } from 'node:stream';
import type { Machine } from './machine.js';
import { IMAGES } from './set-up.js';

export const RUNTIME_SOCKET = '/run/containerd/containerd.sock';

const CONFIG = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "${IMAGES.tools}"
  # A user namespace can use none of these.
  disable_apparmor = true
  disable_cgroup = true
  disable_hugetlb_controller = true
  restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  # The kernel limits the keyrings of a user, and all labs have the same one.
  options = { NoNewKeyring = true }
`;

export async function startRuntime(machine: Machine): Promise<void> {
  await machine.writeFile('/etc/containerd/config.toml', CONFIG);
  await machine.startService('containerd', 'echo $$ >/run/containerd.pid; exec containerd');
  await machine.waitFor('containerd', () => machine.run(`test -S ${RUNTIME_SOCKET} && ctr version`));
}

/** Takes an archive in Docker's or the OCI format. */
export async function importImages(machine: Machine, archive: Readable): Promise<void> {
  await machine.run(['ctr', '--namespace=k8s.io', 'images', 'import', '-'], { stdin: archive });
}

/** Stops containerd, so that its folder can be copied. */
export async function stopRuntime(machine: Machine): Promise<void> {
  await machine.run('id=$(cat /run/containerd.pid); kill "$id"; while [ -e "/proc/$id" ]; do sleep 0.05; done');
}
