/** The UDP packets that agents exchange. */
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';

export const SMALL = 100;
export const TIMEOUT_MS = 2000;

/** A packet has its kind, a number, and then the size of the answer that it wants or the MTU of the one who answers. */
const [QUESTION, ANSWER] = [0x6e723f, 0x6e7221];
const [NUMBER_AT, SIZE_AT, HEAD] = [3, 7, 9];
const SOCKET_USE_MS = 250;

export const isIPv6 = (address: string) => address.includes(':');
export const headersTo = (address: string) => (isIPv6(address) ? 48 : 28);
export const plainAddress = (address = ''): string => address.replace(/^::ffff:/, '');

function packet(kind: number, number: number, size: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(HEAD, length)).fill(0);
  bytes.writeUIntBE(kind, 0, NUMBER_AT);
  bytes.writeUInt32BE(number, NUMBER_AT);
  bytes.writeUInt16BE(size, SIZE_AT);
  return bytes;
}

const isKind = (message: Buffer, kind: number) => message.length >= HEAD && message.readUIntBE(0, NUMBER_AT) === kind;

/** Node cannot forbid fragmentation, so a packet that the kernel had to fragment is noticed by its count. */
export function fragmentsMade(): string {
  const lines = readFileSync('/proc/net/snmp', 'utf8').match(/^Ip:.*/gm) ?? [];
  const [names = [], values = []] = lines.map((line) => line.split(' '));
  const ipv6 = existsSync('/proc/net/snmp6') ? /Ip6FragCreates.*/.exec(readFileSync('/proc/net/snmp6', 'utf8')) : '';
  return `${values[names.indexOf('FragCreates')]} ${ipv6?.toString()}`;
}

interface Sender {
  socket: Socket;
  opened: number;
  waiting: Map<number, (mtu: number | undefined) => void>;
}

export class Echo {
  /** The largest packet that this pod sends in one piece. */
  mtu = 1500;
  /** Hears who has sent a question. */
  onQuestion: (address: string) => void = () => {};
  readonly #senders = new Map<boolean, Sender>();
  #sending: Promise<unknown> = Promise.resolve();

  /** Every agent has the same port. Without a host it uses all of the pod's addresses. */
  constructor(
    private readonly host: string | undefined,
    private readonly port: number,
  ) {}

  /** An answer is never larger than its question and is never answered, so it cannot amplify an attack. */
  async serve(type: 'udp4' | 'udp6'): Promise<void> {
    const socket = createSocket(type).on('message', (message, { port, address }) => {
      if (!isKind(message, QUESTION) || port === 0) return;
      this.onQuestion(plainAddress(address));
      const length = Math.min(message.length, message.readUInt16BE(SIZE_AT));
      socket.send(packet(ANSWER, message.readUInt32BE(NUMBER_AT), this.mtu, length), port, address, () => {});
    });
    await once(socket.bind(this.port, this.host), 'listening');
  }

  /** Returns the peer's MTU if it answers. The sizes are those of whole IP packets. */
  ask(address: string, size = SMALL, replySize = size): Promise<number | undefined> {
    return this.#send(address, size, replySize).answer;
  }

  /** The same, except that a question which leaves in fragments has failed. */
  async askWhole(address: string, size: number, replySize: number): Promise<number | undefined> {
    const send = async () => {
      const before = fragmentsMade();
      const { sent, answer } = this.#send(address, size, replySize);
      await sent;
      return { answer: fragmentsMade() === before ? answer : undefined };
    };
    // One at a time, since the count is the whole pod's.
    const sent = this.#sending.then(send);
    this.#sending = sent;
    return (await sent).answer;
  }

  #send(address: string, size: number, replySize: number) {
    const { socket, waiting } = this.#senderTo(address);
    const number = Math.floor(Math.random() * 2 ** 32);
    const question = packet(QUESTION, number, replySize - headersTo(address), size - headersTo(address));
    const answer = new Promise<number | undefined>((resolve) => waiting.set(number, resolve));
    const sent = new Promise((resolve) => socket.send(question, this.port, address, resolve));
    return { answer, sent: Promise.race([sent, answer]) };
  }

  /** Each round has a new source port, because a firewall lets an old flow through after its rules have changed. */
  #senderTo(address: string): Sender {
    const latest = this.#senders.get(isIPv6(address));
    if (latest && performance.now() - latest.opened < SOCKET_USE_MS) return latest;
    const waiting: Sender['waiting'] = new Map();
    const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4')
      .on('error', () => {})
      .on('message', (message) => {
        if (isKind(message, ANSWER)) waiting.get(message.readUInt32BE(NUMBER_AT))?.(message.readUInt16BE(SIZE_AT));
      })
      .bind(0, this.host);
    setTimeout(() => {
      socket.close();
      for (const resolve of waiting.values()) resolve(undefined);
    }, TIMEOUT_MS);
    const sender = { socket, waiting, opened: performance.now() };
    this.#senders.set(isIPv6(address), sender);
    return sender;
  }
}
