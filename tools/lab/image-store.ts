/** Container images, built by buildah into a store in netrule's cache. Use it under the cache lock. */
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { cacheFolder } from '../control-plane/cache.js';
import { runToEnd } from '../control-plane/processes.js';
import { runContained } from './host.js';
import { ImageExports } from './image-exports.js';

interface Build {
  file: string;
  context: string;
  args: Record<string, string>;
  /** An image with a name stays in the store. Of the others, only the newest do. */
  name?: string;
  /** Folders that take the place of build stages, by the stage's name. */
  stages?: Record<string, string>;
}

/** Each build of netrule leaves two: its build stage and its result. */
const UNNAMED_IMAGES_KEPT = 12;

export const digestOf = (...parts: unknown[]) =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12);

export class ImageStore {
  readonly #folder = join(cacheFolder(process.env), 'lab-images');
  readonly #exports = new ImageExports(join(this.#folder, 'exports'));

  /** `scratch` takes the temporary files, so that an interrupted build leaves none. */
  constructor(private readonly scratch: string) {}

  async idOf(name: string): Promise<string | undefined> {
    return (await this.#images()).find(({ names }) => names?.includes(name))?.id;
  }

  /** Returns the image's id. Steps whose inputs are unchanged are taken from earlier builds. */
  async build({ file, context, args, name, stages = {} }: Build): Promise<string> {
    const idFile = join(this.scratch, 'image-id');
    await this.#buildah([
      'build',
      '--layers',
      '--pull-never',
      '--isolation=chroot',
      // By default buildah raises these limits, which not every root may do.
      '--ulimit=nofile=4096:4096',
      '--ulimit=nproc=4096:4096',
      `--file=${file}`,
      `--iidfile=${idFile}`,
      ...(name ? [`--tag=${name}`] : []),
      ...Object.entries(args).map(([key, value]) => `--build-arg=${key}=${value}`),
      ...Object.entries(stages).map(([stage, folder]) => `--build-context=${stage}=${folder}`),
      ...(await this.#npmVolumes()).map((volume) => `--volume=${volume}`),
      context,
    ]);
    // As short as buildah lists it.
    return readFileSync(idFile, 'utf8').replace('sha256:', '').slice(0, 12);
  }

  /** Copies an image's files to a new folder. */
  async unpack(image: string, folder: string): Promise<void> {
    const copy = 'to=$1; image=$2; shift 2; cp -a "$(buildah "$@" mount "$(buildah "$@" from "$image")")" "$to"';
    await runContained('sh', ['-ec', copy, 'unpack', folder, image, ...this.#storeFlags()]);
  }

  /** Takes images as name and id. The function that it returns streams an archive of them, and needs no lock. */
  async export(images: [name: string, id: string][]): Promise<() => Readable> {
    for (const [, id] of images) {
      await this.#exports.add(id, (folder) => this.#buildah(['push', '--disable-compression', id, `dir:${folder}`]));
    }
    return () => this.#exports.archive(images, this.scratch);
  }

  /** Removes what interrupted builds left, and old images with the layers that only they use. */
  async prune(inUse: string[]): Promise<void> {
    await this.#buildah(['rm', '--all']);
    const images = (await this.#images()).sort((a, b) => b.created - a.created);
    const old = images.filter(({ id, names }) => !names?.length && !inUse.includes(id)).slice(UNNAMED_IMAGES_KEPT);
    if (old.length > 0) await this.#buildah(['rmi', ...old.map(({ id }) => id)]);
    this.#exports.keepOnly([...inUse, ...images.filter((image) => !old.includes(image)).map(({ id }) => id)]);
  }

  async #images() {
    const listed = await this.#buildah(['images', '--json']);
    return (JSON.parse(listed) as { id: string; names: string[] | null; created: number }[] | null) ?? [];
  }

  /** Gives `npm ci` in a build the registry, the certificates and the downloads of this machine's npm. */
  async #npmVolumes(): Promise<string[]> {
    const setting = async (key: string) => (await runToEnd('npm', ['config', 'get', key])).trim();
    const [registry, cache] = await Promise.all([setting('registry'), setting('cache')]);
    const certificates = process.env.NODE_EXTRA_CA_CERTS;
    const npmrc = join(this.scratch, 'npmrc');
    const lines = [`registry=${registry}`, 'prefer-offline=true', 'audit=false', 'update-notifier=false'];
    writeFileSync(npmrc, [...lines, certificates ? 'cafile=/root/ca.crt' : ''].join('\n'));
    mkdirSync(cache, { recursive: true });
    return [
      `${npmrc}:/root/.npmrc:ro`,
      `${cache}:/root/.npm`,
      ...(certificates ? [`${certificates}:/root/ca.crt:ro`] : []),
    ];
  }

  #storeFlags(): string[] {
    return [`--root=${this.#folder}/store`, `--runroot=${this.#folder}/run`, '--storage-driver=overlay'];
  }

  #buildah(args: string[]): Promise<string> {
    return runContained('buildah', [...this.#storeFlags(), ...args], { ...process.env, TMPDIR: this.scratch });
  }
}
