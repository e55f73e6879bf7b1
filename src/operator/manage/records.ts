/** What is stored for a resource: upstream's applied record, and netrule's own state beside it. */
import { gunzipSync, gzipSync } from 'node:zlib';
import isEqual from 'lodash/isEqual.js';
import omit from 'lodash/omit.js';
import { WAIVE_ANNOTATION, waiversOf } from '../../change/waivers.js';
import type { Origin } from '../../engine/decision.js';
import type { KubeClient } from '../../kube/client.js';
import { messageOf } from '../../kube/errors.js';
import {
  CONFIG_MAP,
  CONFIG_MAP_BYTES,
  type ConfigMap,
  keyOf,
  type OwnerReference,
  type Ref,
} from '../../kube/objects.js';
import type { Resource } from '../../language/program.js';
import { isObject, type JsonObject } from '../../values/json.js';
import type { PackUse } from './pack-use.js';
import type { Profile } from './profiles.js';
import type { Installation } from '../runtime/installation.js';

const FORMAT = '1';
const DETAILS = 'details.json.gz';

export interface StoredState {
  /** A copy of the record, from which values are still carried once that has been deleted. */
  expressed?: JsonObject;
  origins: Record<string, Origin>;
  packs: PackUse[];
  /** All that may have been applied. An entry is added before its object is, and removed after. */
  inventory: Ref[];
  /** What upstream deployed and netrule does not render. It is left running. */
  leftovers: string[];
  /** The last release that rolled out in full. */
  release?: string;
  recordNamespace?: string;
  /** The uid of the resource that owned the record when it was last seen. */
  recordOwner?: string;
}

/** The resource's stored past, read in one go. Each `resourceVersion` is the precondition of the next write. */
export class Records {
  state: StoredState = { origins: {}, packs: [], inventory: [], leftovers: [] };
  /** The record's spec; undefined if it is absent or unreadable. */
  applied?: JsonObject;
  /** Why the record, or the state, cannot be used. Neither is ever taken for absent. */
  recordFault?: string;
  stateFault?: string;
  /** The record's owner has been deleted, so the garbage collector takes the record, and that forces nothing. */
  orphaned = false;

  private constructor(
    private readonly client: KubeClient,
    readonly recordRef: Ref,
    private readonly stateRef: Ref,
    private record: ConfigMap | undefined,
    private stored: ConfigMap | undefined,
  ) {}

  /** The state, and then each place where the record may be. */
  static refs(resource: Resource, profile: Profile, installation: Installation): [Ref, ...Ref[]] {
    const { namespace } = installation;
    return [
      { ...CONFIG_MAP, namespace, name: `netrule-state-${profile.name}` },
      ...profile
        .recordNamespaces(installation)
        .map((each) => ({ ...CONFIG_MAP, namespace: each, name: resource.record! })),
    ];
  }

  static async read(
    client: KubeClient,
    resource: Resource,
    profile: Profile,
    installation: Installation,
  ): Promise<Records> {
    const [stateRef, ...refs] = Records.refs(resource, profile, installation);
    const [stored, ...found] = await Promise.all([stateRef, ...refs].map((ref) => client.get<ConfigMap>(ref)));
    let state: StoredState | undefined;
    let stateFault: string | undefined;
    try {
      state = stored && decodeState(stored);
    } catch (error) {
      stateFault = `ConfigMap ${keyOf(stateRef)} cannot be read: ${messageOf(error)}`;
    }
    const remembered = refs.findIndex(({ namespace }) => namespace === state?.recordNamespace);
    const at = remembered >= 0 ? remembered : Math.max(0, found.findIndex(Boolean));
    const records = new Records(client, refs[at]!, stateRef, found[at], stored);
    records.state = state ?? records.state;
    records.stateFault = stateFault;
    try {
      records.applied = found[at] && parseSpec(found[at].data?.applied, 'applied');
    } catch (error) {
      records.recordFault = `the applied record, ConfigMap ${keyOf(refs[at]!)}, is corrupt: ${messageOf(error)}`;
    }
    return records;
  }

  /** What the cluster runs, as far as is known. */
  get previous(): JsonObject | undefined {
    return this.applied ?? this.state.expressed;
  }

  /** The record was deleted, which is how an administrator forces a change. */
  get forced(): boolean {
    return !this.record && !this.orphaned && this.state.expressed !== undefined;
  }

  /** Another operator wrote the record, and netrule has not yet written its state. */
  get inherited(): boolean {
    return this.record !== undefined && this.stored === undefined;
  }

  /** Why this could not be stored, if it could not. */
  static oversize(state: StoredState): string | undefined {
    const text = JSON.stringify(state);
    if (Buffer.byteLength(text) < CONFIG_MAP_BYTES / 2) return undefined;
    const { data, binaryData } = encodeState(state);
    const bytes = Buffer.byteLength(data.expressed ?? '') + Buffer.byteLength(binaryData[DETAILS], 'base64');
    if (bytes < CONFIG_MAP_BYTES - 1024) return undefined;
    return `the config is too large to record: it needs ${Math.ceil(bytes / 1024)} KiB, and a ConfigMap holds 1024; shorten its longest list`;
  }

  get annotations(): Record<string, string> {
    return this.record?.metadata.annotations ?? {};
  }

  /** The record's. It lists the waivers that are used up. */
  get metadata(): JsonObject {
    return waiversOf(this.record ? [this.record] : []);
  }

  /** Returns whether the recorded spec changed. */
  async writeRecord(expressed: JsonObject, owner: OwnerReference, waivers = this.metadata): Promise<boolean> {
    const { record } = this;
    const same = isEqual(this.applied, expressed);
    const isOwned = record?.metadata.ownerReferences?.some(({ uid }) => uid === owner.uid);
    if (same && isOwned && isEqual(waivers, this.metadata)) return false;
    const annotations = {
      ...omit(record?.metadata.annotations, [WAIVE_ANNOTATION]),
      ...(waivers.annotations as object),
    };
    this.record = await this.#store(
      this.recordRef,
      record,
      { ownerReferences: [owner], annotations },
      { data: { ...record?.data, applied: JSON.stringify(expressed) } },
    );
    this.applied = expressed;
    return !same;
  }

  /** Gives an orphaned record to the new resource, from the copy if need be, so that it can be deleted to force. */
  async handTo(owner: OwnerReference): Promise<void> {
    const { previous } = this;
    if (!this.orphaned || !previous || this.recordFault) return;
    await this.writeRecord(previous, owner);
    await this.writeState(this.state);
  }

  async writeState(wanted: StoredState): Promise<void> {
    const recordOwner = this.record?.metadata.ownerReferences?.[0]?.uid ?? this.state.recordOwner;
    const state = JSON.parse(
      JSON.stringify({ ...wanted, recordNamespace: this.recordRef.namespace, recordOwner }),
    ) as StoredState;
    if (this.stored && isEqual(state, this.state)) return;
    this.stored = await this.#store(this.stateRef, this.stored, {}, encodeState(state));
    this.state = state;
  }

  /** Creating fails if the object has appeared, and replacing if it has changed or gone, so a stale process writes nothing. */
  #store({ namespace, name }: Ref, live: ConfigMap | undefined, metadata: object, content: object): Promise<ConfigMap> {
    const object = { ...CONFIG_MAP, metadata: { ...live?.metadata, namespace, name, ...metadata }, ...content };
    const options = { fieldManager: 'netrule' };
    return live ? this.client.replace(object, options) : this.client.create(object, options);
  }
}

function parseSpec(text: string | undefined, key: string): JsonObject {
  if (text === undefined) throw new Error(`it has no key "${key}"`);
  let spec: unknown;
  try {
    spec = JSON.parse(text);
  } catch {
    throw new Error(`"${key}" is not JSON`);
  }
  if (!isObject(spec)) throw new Error(`"${key}" is not a JSON object`);
  return spec;
}

/** The details grow with the number of objects, and are compressed so that they never crowd out the config. */
function encodeState({ expressed, ...details }: StoredState) {
  const data = { format: FORMAT, ...(expressed && { expressed: JSON.stringify(expressed) }) };
  return { data, binaryData: { [DETAILS]: gzipSync(JSON.stringify(details)).toString('base64') } };
}

function decodeState({ data = {}, binaryData }: ConfigMap): StoredState {
  if (data.format !== FORMAT)
    throw new Error(`its format is ${JSON.stringify(data.format)}, and this netrule reads "${FORMAT}"`);
  const packed = (binaryData as Record<string, string> | undefined)?.[DETAILS] ?? '';
  const details = parseSpec(gunzipSync(Buffer.from(packed, 'base64')).toString(), DETAILS);
  if (!isObject(details.origins) || ![details.packs, details.inventory, details.leftovers].every(Array.isArray))
    throw new Error(`"${DETAILS}" is incomplete`);
  return {
    ...(details as unknown as StoredState),
    ...(data.expressed !== undefined && { expressed: parseSpec(data.expressed, 'expressed') }),
  };
}
