// NIP-19's bech32 names for keys and events.

const ALPHABET = 'qpzry9x8gf2tvdw0s3jn54khce6mua7l';
const GENERATOR = [0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3];

function checksum(prefix, digits) {
  const codes = [...prefix].map(letter => letter.charCodeAt(0));
  let sum = 1;
  for (const digit of [...codes.map(c => c >> 5), 0, ...codes.map(c => c & 31), ...digits]) {
    const top = sum >> 25;
    sum = GENERATOR.reduce((s, g, i) => (top >> i & 1 ? s ^ g : s), (sum & 0x1ffffff) << 5 ^ digit);
  }
  return sum;
}

const bitsOf = (values, width) => values.map(v => v.toString(2).padStart(width, '0')).join('');
const groupsOf = (bits, width) =>
  (bits.match(new RegExp(`.{${width}}`, 'g')) || []).map(group => parseInt(group, 2));

export function npub(hex) {
  const bytes = hex.match(/../g).map(pair => parseInt(pair, 16));
  const digits = groupsOf(bitsOf(bytes, 8) + '0000', 5);
  const sum = checksum('npub', [...digits, 0, 0, 0, 0, 0, 0]) ^ 1;
  return 'npub1' + [...digits, ...groupsOf(bitsOf([sum], 30), 5)].map(d => ALPHABET[d]).join('');
}

const hexOf = bytes => bytes.map(byte => byte.toString(16).padStart(2, '0')).join('');

// nprofile, nevent and naddr are lists of type, length and value; type 0 is the main one.
function mainValue(bytes) {
  for (let at = 0; at + 1 < bytes.length; at += 2 + bytes[at + 1]) {
    if (bytes[at] === 0) return bytes.slice(at + 2, at + 2 + bytes[at + 1]);
  }
  return [];
}

// A result's address has its session's id as text.
const HEX_OF = {
  npub: hexOf,
  note: hexOf,
  nprofile: bytes => hexOf(mainValue(bytes)),
  nevent: bytes => hexOf(mainValue(bytes)),
  naddr: bytes => String.fromCharCode(...mainValue(bytes)),
};

const isHex = text => /^[0-9a-f]{64}$/.test(text);

// {hex, isKey} for 64 hex digits or a NIP-19 name, or null.
export function parseName(typed) {
  const text = typed.trim().toLowerCase().replace(/^nostr:/, '');
  if (isHex(text)) return {hex: text, isKey: false};
  const [, prefix, data] = text.match(/^(n[a-z]+)1([02-9ac-hj-np-z]+)$/) || [];
  if (!HEX_OF[prefix]) return null;
  const digits = [...data].map(letter => ALPHABET.indexOf(letter));
  const hex = HEX_OF[prefix](groupsOf(bitsOf(digits.slice(0, -6), 5), 8));
  if (checksum(prefix, digits) !== 1 || !isHex(hex)) return null;
  return {hex, isKey: prefix === 'npub' || prefix === 'nprofile'};
}
