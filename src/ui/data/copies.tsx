import React from 'react';
import type { CopyOffer } from '../../contract/data';
import { formatSize } from '../../core/data/copies';
import { Button, LinkButton, Notice } from '../common/controls';
import { useTrans } from '../common/view';

interface ICopiesProps {
  offers: CopyOffer[];
  copy: string[];
  onChange(copy: string[]): void;
}

/** Copies that can stand in for the server's volumes, and those that were chosen. */
export function Copies({ offers, copy, onChange }: ICopiesProps) {
  const trans = useTrans();
  const causeOf = ({ why, volume }: CopyOffer) =>
    ({
      'one-node': trans.__(
        "The claim %1 ties the run to this server's node. With a copy, it can run on any.",
        volume
      ),
      'one-pod': trans.__(
        'The claim %1 serves this server alone, so the run needs a copy.',
        volume
      ),
      burst: trans.__(
        'A step that bursts cannot read the volume %1, unless it gets a copy.',
        volume
      ),
      unmountable: trans.__(
        'The volume %1 cannot be mounted there, so the run needs a copy.',
        volume
      )
    })[why];
  return (
    <>
      {offers.map(offer => (
        <Notice key={offer.paths[0]} kind={offer.why === 'one-node' ? 'info' : 'warning'}>
          <div className="jp-slipway-Offer">
            <span>{causeOf(offer)}</span>
            <Button
              title={trans.__('It is sent to the store once, and later runs reuse it')}
              onClick={() => onChange([...new Set([...copy, ...offer.paths])])}
            >
              {trans.__('Copy %1', formatSize(offer.size))}
            </Button>
          </div>
        </Notice>
      ))}
      <ul className="jp-slipway-Files">
        {copy.map(name => (
          <li key={name}>
            <span title={name}>{trans.__('Copy of %1', name)}</span>
            <LinkButton
              aria-label={trans.__('Mount %1 instead', name)}
              onClick={() => onChange(copy.filter(other => other !== name))}
            >
              {trans.__('Mount')}
            </LinkButton>
          </li>
        ))}
      </ul>
    </>
  );
}
