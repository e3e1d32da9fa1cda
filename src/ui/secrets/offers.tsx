import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import type { SecretOffer } from '../../contract/secrets';
import { Checkbox } from '../common/controls';
import { useTrans } from '../common/view';

interface IOffersProps {
  target: string;
  offers: SecretOffer[];
  isTicked(offer: SecretOffer): boolean;
  onChange(name: string, isSent: boolean): void;
  children?: React.ReactNode;
}

/** A tick for each variable and token file that could go to one place. */
export function Offers({ target, offers, isTicked, onChange, children }: IOffersProps) {
  const trans = useTrans();
  return (
    <fieldset className="jp-slipway-Secrets">
      <legend>
        {target === 'cluster'
          ? trans.__('Send to your namespace')
          : trans.__('Send to the burst target %1', target)}
      </legend>
      {target !== 'cluster' && (
        <p className="jp-slipway-Muted">
          {trans.__("That cluster's admins can read what you tick.")}
        </p>
      )}
      <ul className="jp-slipway-Files">
        {offers.map(offer => (
          <li key={offer.name}>
            <Checkbox
              label={<span>{offer.name}</span>}
              title={offer.name}
              checked={isTicked(offer)}
              onChange={isOn => onChange(offer.name, isOn)}
            />
            <span className={offer.isAbsent ? 'jp-slipway-Problem' : 'jp-slipway-Muted'}>
              {noteOn(offer, trans)}
            </span>
          </li>
        ))}
      </ul>
      {children}
    </fieldset>
  );
}

function noteOn({ kind, reader, isAbsent }: SecretOffer, trans: TranslationBundle): string {
  if (isAbsent) {
    return trans.__('not found');
  }
  return reader ?? (kind === 'file' ? trans.__('file') : trans.__('variable'));
}
