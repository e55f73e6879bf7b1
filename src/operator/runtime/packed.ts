/** JSON that is kept, compressed, in a ConfigMap. */
import { gunzipSync, gzipSync } from 'node:zlib';
import type { ConfigMap } from '../../kube/objects.js';

const FORMAT = '1';
const KEY = 'content.json.gz';

const packed = (content: unknown) => gzipSync(JSON.stringify(content));

export const packedSize = (content: unknown): number => packed(content).length;

/** The fields of the ConfigMap. `data` is for people who look with kubectl. */
export const packedContent = (content: unknown, data: Record<string, string> = {}) => ({
  data: { format: FORMAT, ...data },
  binaryData: { [KEY]: packed(content).toString('base64') },
});

/** Throws if it cannot be read. */
export function contentIn<T>(object: ConfigMap | undefined): T | undefined {
  const text = (object?.binaryData as Record<string, string> | undefined)?.[KEY];
  if (text === undefined) return undefined;
  if (object!.data?.format !== FORMAT) throw new Error('it has another format');
  return JSON.parse(gunzipSync(Buffer.from(text, 'base64')).toString()) as T;
}
