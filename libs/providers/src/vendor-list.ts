import type { Model } from '#config';
import type { Vendor } from './vendor.js';
import * as vendors from './vendors/index.js';

export const VENDORS: Readonly<Record<string, Vendor>> = { ...vendors };

const byModel = new WeakMap<Model, Vendor>();

export function vendorOf(model: Model): Vendor {
  return byModel.getOrInsertComputed(model, findVendor);
}

function findVendor({ base, provider: { type, baseUrl } }: Model): Vendor {
  const vendor = VENDORS[type];
  if (!vendor) throw new Error(`The config's checks let the type "${type}" through.`);
  if (!vendor.isGeneric || baseUrl === undefined) return vendor;

  const { hostname } = new URL(baseUrl);
  const compatible = Object.values(VENDORS).filter(({ isCompatible }) => isCompatible);
  const byHost = compatible.find(({ keyedHosts }) => keyedHosts?.test(hostname));
  const known = byHost ?? compatible.find(({ modelNames }) => modelNames?.test(base));
  if (!known || vendor.keyedHosts?.test(hostname)) return vendor;
  return {
    ...vendor,
    // Another host of the same model may have what its maker lacks, and says so if it has not.
    quirks: byHost ? known.quirks : { ...known.quirks, lacks: undefined },
    classify(error) {
      const kind = known.classify(error);
      return kind === 'bad_request' || kind === 'not_found' ? vendor.classify(error) : kind;
    },
  };
}
