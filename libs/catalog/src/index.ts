export {
  CATALOG_DATE,
  lookUpModel,
  namesSoldBy,
  withoutDate,
  priceOfHelper,
  UNLISTED,
  type Listing,
} from './catalog.js';
export { withUsualRates, ratesFor, type Price, type Rates, type ServiceTier } from './price.js';
export { traitsOf, type Traits } from './traits.js';
export * from './surcharges.js';
export { SELF_HOSTED_NAMES } from './families/others.js';
export * from './cloud-ids.js';
export { areOfOneFamily, isMediaModel } from './families/media.js';
