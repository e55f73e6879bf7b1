/** The connection of a command that looks at a cluster once. Import it only when it is needed: the client is slow to load. */
import { connect, type KubeClient } from '../kube/client.js';
import { hasCode } from '../kube/errors.js';
import { CONFIG_MAP, type ConfigMap } from '../kube/objects.js';
import { installationOf, type Installation } from '../operator/runtime/installation.js';
import { stderr } from './output.js';

/** Where the operator's Deployment takes its variables from. */
const ENVIRONMENT = 'netrule-env';

/** `use` gets the operator's settings as its pod has them. A variable that is set in the shell wins. */
export async function withCluster<T>(
  { context }: { context?: string },
  use: (client: KubeClient, installation: Installation) => Promise<T>,
): Promise<T> {
  const client = await connect({ context });
  try {
    const { namespace } = installationOf(process.env);
    const stored = await client
      .with({ attempts: 2 })
      .get<ConfigMap>({ ...CONFIG_MAP, namespace, name: ENVIRONMENT })
      .catch((error: unknown) => {
        if (!hasCode(error, 403)) throw error;
        stderr.write(
          `note: you may not read the ConfigMap ${namespace}/${ENVIRONMENT}, so default settings are assumed\n`,
        );
        return undefined;
      });
    return await use(client, { ...installationOf({ ...stored?.data, ...process.env }), namespace });
  } finally {
    client.close();
  }
}
