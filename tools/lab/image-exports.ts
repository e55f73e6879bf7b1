/** Images in the form that containerd imports. They are kept in the cache, with one copy of each layer. */
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';

interface Manifest {
  config: { digest: string };
  layers: { digest: string }[];
}

const BLOBS = join('blobs', 'sha256');
const blobsOf = ({ config, layers }: Manifest) =>
  [config, ...layers].map(({ digest }) => digest.replace('sha256:', ''));
const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

export class ImageExports {
  constructor(private readonly folder: string) {
    for (const path of [BLOBS, 'manifests']) mkdirSync(join(folder, path), { recursive: true });
  }

  /** Unless the image is here already, has `write` put it in a folder, as the `dir:` transport does. */
  async add(id: string, write: (folder: string) => Promise<unknown>): Promise<void> {
    if (existsSync(this.#manifestFile(id))) return;
    const draft = join(this.folder, 'draft');
    rmSync(draft, { recursive: true, force: true });
    await write(draft);
    const manifest = readFileSync(join(draft, 'manifest.json'));
    for (const blob of blobsOf(JSON.parse(manifest.toString()) as Manifest)) {
      if (!existsSync(join(this.folder, BLOBS, blob))) renameSync(join(draft, blob), join(this.folder, BLOBS, blob));
    }
    writeFileSync(join(this.folder, BLOBS, sha256(manifest)), manifest);
    renameSync(join(draft, 'manifest.json'), this.#manifestFile(id));
    rmSync(draft, { recursive: true });
  }

  /** An OCI archive of images, which are given as name and id. Its index is written to `scratch`. */
  archive(images: [name: string, id: string][], scratch: string): Readable {
    const manifests = images.map(([name, id]) => {
      const bytes = readFileSync(this.#manifestFile(id));
      const annotations = { 'io.containerd.image.name': name };
      return {
        mediaType: 'application/vnd.oci.image.manifest.v1+json',
        digest: `sha256:${sha256(bytes)}`,
        size: bytes.length,
        annotations,
      };
    });
    const index = mkdtempSync(join(scratch, 'index-'));
    writeFileSync(join(index, 'index.json'), JSON.stringify({ schemaVersion: 2, manifests }));
    writeFileSync(join(index, 'oci-layout'), JSON.stringify({ imageLayoutVersion: '1.0.0' }));
    const blobs = [...this.#blobsUsedBy(images.map(([, id]) => id))].map((blob) => join(BLOBS, blob));
    const files = [`--directory=${index}`, 'oci-layout', 'index.json', `--directory=${this.folder}`, ...blobs];
    return spawn('tar', ['--create', ...files], { stdio: ['ignore', 'pipe', 'inherit'] }).stdout;
  }

  /** Removes the other images, and the layers that only they use. */
  keepOnly(ids: string[]): void {
    const all = readdirSync(join(this.folder, 'manifests'));
    for (const id of all) if (!ids.includes(id)) rmSync(this.#manifestFile(id));
    const used = this.#blobsUsedBy(all.filter((id) => ids.includes(id)));
    for (const blob of readdirSync(join(this.folder, BLOBS)))
      if (!used.has(blob)) rmSync(join(this.folder, BLOBS, blob));
  }

  #blobsUsedBy(ids: string[]): Set<string> {
    const manifests = ids.map((id) => readFileSync(this.#manifestFile(id)));
    return new Set(manifests.flatMap((bytes) => [sha256(bytes), ...blobsOf(JSON.parse(bytes.toString()) as Manifest)]));
  }

  #manifestFile(id: string): string {
    return join(this.folder, 'manifests', id);
  }
}
