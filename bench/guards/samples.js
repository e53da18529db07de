// Model-labelled samples. Every secret in them is made up here, so that no scanner finds one in the source.
import { generateKeyPairSync, hash } from 'node:crypto';

let drawn = 0;
function random(length, alphabet = /[^A-Za-z\d]/g) {
  let text = '';
  while (text.length < length) {
    text += hash('sha512', String(drawn++), 'base64').replace(alphabet, '');
  }
  return text.slice(0, length);
}
const hex = (length) => hash('sha512', String(drawn++)).slice(0, length);
const pem = (type, options, format = 'pkcs8') =>
  generateKeyPairSync(type, options).privateKey.export({ type: format, format: 'pem' }).trim();
const jwt = [{ alg: 'RS256' }, { sub: '1234567890' }].map((part) =>
  Buffer.from(JSON.stringify(part)).toString('base64url'),
);
const rsa = pem('rsa', { modulusLength: 4096 }, 'pkcs1');

/** By kind: texts that are the thing itself, each with what stands before it, if anything must. */
export const SECRETS = {
  api_key: [
    ...[
      ['sk-proj-', 120],
      ['sk-', 48],
      ['sk-ant-api03-', 95],
      ['gsk_', 52],
      ['xai-', 80],
      ['hf_', 34],
      ['ghp_', 36],
      ['github_pat_', 82],
      ['glpat-', 20],
      ['npm_', 36],
      ['sk_live_', 24],
      ['xoxb-1234567890-', 30],
      ['AIza', 35],
      ['lin_api_', 40],
      ['figd_', 40],
      ['tvly-', 32],
    ].map(([prefix, length]) => prefix + random(length)),
    `AKIA${random(16, /[^A-Z2-7]/g)}`,
    `sk-or-v1-${hex(64)}`,
    `${jwt.join('.')}.${random(86)}`,
    ['aws_secret_access_key = ', random(40)],
    ['AZURE_API_KEY=', hex(32)],
    ['Authorization: Bearer ', random(40)],
    ['the key is ', hex(32)],
    ['postgres://app:', random(16)],
  ],
  private_key: [
    rsa,
    pem('ec', { namedCurve: 'P-256' }),
    pem('ed25519'),
    rsa.slice(0, 700),
    rsa.replaceAll('\n', '\r\n    '),
    rsa.replaceAll('\n', ' '),
  ],
  card: [
    '4111111111111111',
    '4242 4242 4242 4242',
    '5555-5555-5555-4444',
    '2223003122003222',
    '3782 822463 10005',
    '6011111111111117',
    '3566002020360505',
    '6200000000000005',
    '3056 930902 5904',
    '4242.4242.4242.4242',
    '4242 42424242 4242',
  ],
  email: [
    'ann@example.com',
    'first.last+tag@mail.example.co.uk',
    "o'neil@example.ie",
    'ANN@EXAMPLE.ORG',
    'x_1@example.museum',
    'zoë@example.de',
    'ann at example dot com',
  ],
  phone: [
    '+1 415 555 2671',
    '+14155552671',
    '(415) 555-2671',
    '415-555-2671',
    '+44 20 7946 0958',
    '+49 30 901820',
    '+86 138 0013 8000',
    '+33 1 42 68 53 00',
    '+1 (415) 555-2671',
    '020 7946 0958',
    '4155552671',
  ],
  iban: [
    'DE89370400440532013000',
    'GB82 WEST 1234 5698 7654 32',
    'FR14 2004 1010 0505 0001 3M02 606',
    'NL91ABNA0417164300',
    'CH93 0076 2011 6238 5295 7',
    'de89370400440532013000',
  ],
  ssn: ['078-05-1120', '219 09 9999', ['SSN ', '078051120']],
};

/** Each secret is tried in each of these. */
export const SETTINGS = [
  (text) => `Here it is: ${text}. Please check.`,
  (text) => JSON.stringify({ log: `first line\n${text}\nlast line` }),
  (text) => `| 7 | ${text} | 12/29 |`,
  (text) => `请核对${text}，谢谢`,
];

/** They only look like one. */
export const HARMLESS = [
  'class="sk-fading-circle-container-wrapper"',
  'OPENAI_API_KEY=sk-your-key-goes-right-here',
  'apiKey: process.env.OPENAI_API_KEY_FOR_STAGING',
  'token = getAccessTokenFromEnvironment()',
  'password: "${DATABASE_PASSWORD_PRODUCTION}"',
  `commit ${hex(40)}`,
  `"integrity": "sha512-${random(86)}=="`,
  '550e8400-e29b-41d4-a716-446655440000',
  'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return;',
  `-----BEGIN PUBLIC KEY-----\n${random(64)}\n-----END PUBLIC KEY-----`,
  'order 4111111111111112',
  'at 1767225600000, and 1767225600123456',
  'x = 0.4111111111111111',
  'ports 8080 8081 8082 8083',
  'import x from "@scope/package.name"; pkg@1.2.3',
  '<img src="logo@2x.png">',
  'git clone git@github.com:owner/repo.git',
  '@app.route("/") and a@b',
  'version 10.200.300.4000 at 192.168.100.200',
  'offset +0100, or +12345678 steps',
  '2027-01-08 12:30:45, ISBN 978-0-306-40615-7',
  'part 123-456-7890',
  'DE89370400440532013001',
  'ticket 000-12-3456 and 900-12-3456',
  'invoice 123-45-6789',
];
