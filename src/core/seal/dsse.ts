import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import * as z from 'zod';
import { sha256 } from '../hash.js';
import { fail } from '../problems.js';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';

const base64 = z.string().regex(/^[A-Za-z0-9+/_-]*={0,2}$/, 'must be base64');

export const envelopeSchema = z.looseObject({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: base64,
  signatures: z.array(z.looseObject({ keyid: z.string().optional(), sig: base64 })),
});
export type Envelope = z.infer<typeof envelopeSchema>;

/** DSSE's pre-authentication encoding: the bytes that are signed. */
export function preAuthEncoding(type: string, body: Uint8Array): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${body.length} `), body]);
}

export function toEnvelope(body: Buffer, privateKey?: KeyObject): Envelope {
  const signature = (key: KeyObject) => ({
    keyid: sha256(createPublicKey(key).export({ type: 'spki', format: 'der' })),
    sig: sign(null, preAuthEncoding(PAYLOAD_TYPE, body), key).toString('base64'),
  });
  return {
    payloadType: PAYLOAD_TYPE,
    payload: body.toString('base64'),
    signatures: privateKey ? [signature(privateKey)] : [],
  };
}

/** Node's decoder takes standard and URL-safe base64 alike. */
export function payloadOf(envelope: Envelope): Buffer {
  return Buffer.from(envelope.payload, 'base64');
}

/** `keyid` is not signed, so it plays no part here. */
export function isSignedBy(envelope: Envelope, publicKey: KeyObject): boolean {
  const signed = preAuthEncoding(envelope.payloadType, payloadOf(envelope));
  return envelope.signatures.some(({ sig }) => verify(null, signed, publicKey, Buffer.from(sig, 'base64')));
}

const MAKE_KEY = {
  private: 'openssl genpkey -algorithm ed25519 -out seal.key',
  public: 'openssl pkey -in seal.key -pubout -out seal.pub',
};

export function parseKey(pem: string, kind: 'private' | 'public', where: string): KeyObject {
  let key: KeyObject | undefined;
  let cause: unknown;
  try {
    key = kind === 'private' ? createPrivateKey({ key: pem, passphrase: '' }) : createPublicKey(pem);
  } catch (error) {
    cause = error;
  }
  if (key?.asymmetricKeyType === 'ed25519') return key;
  return fail(
    'KEY_INVALID',
    `${where} is not an unencrypted Ed25519 ${kind} key in PEM form. Make one with: ${MAKE_KEY[kind]}`,
    cause,
  );
}
