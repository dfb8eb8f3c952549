import type { Knex } from 'knex';
import type { BigInteger } from './columns';

interface Row {
  quota: string;
  paid_until: BigInteger;
}

/** A token bucket for each set of credentials, which all replicas share. Its level is the time at which it is full again. */
export class HostQuotaTable {
  constructor(private readonly knex: Knex) {}

  /** Takes one write. If there is none left, it gives the time of the next. */
  async take(
    quota: string,
    { everyMs, burst }: { everyMs: number; burst: number },
    now: number,
  ): Promise<number | undefined> {
    const credit = (burst - 1) * everyMs;
    const taken = await this.#rows()
      .insert({ quota, paid_until: now + everyMs })
      .onConflict('quota')
      .merge({
        paid_until: this.knex.raw(
          'case when host_quotas.paid_until > ? then host_quotas.paid_until + ? else ? end',
          [now, everyMs, now + everyMs],
        ),
      })
      .where('host_quotas.paid_until', '<=', now + credit)
      .returning('quota');
    if (taken.length > 0) return undefined;
    const [row] = await this.#rows().where({ quota });
    return Number(row.paid_until) - credit;
  }

  async giveBack(quota: string, everyMs: number): Promise<void> {
    await this.#rows().where({ quota }).decrement('paid_until', everyMs);
  }

  #rows() {
    return this.knex<Row>('host_quotas');
  }
}
