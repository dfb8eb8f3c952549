import type { Reply } from './StandInHost';

/** What a stand-in has been told of rollouts, in the host's own words. */
export class Reported {
  readonly statuses: any[] = [];
  readonly deployments: any[] = [];
  readonly comments: Array<{ id: number; pull: number; body: string }> = [];
  /** The next write whose route matches takes effect, and is answered with 502. */
  losesReplyTo?: RegExp;

  deliver(route: string, reply: Reply): Reply {
    if (!this.losesReplyTo?.test(route)) return reply;
    this.losesReplyTo = undefined;
    return { status: 502 };
  }

  addComment(pull: string, body: string) {
    const id = this.comments.length + 1;
    this.comments.push({ id, pull: Number(pull), body });
    return { id };
  }

  commentsOn(pull: string | number) {
    return this.comments.filter(each => each.pull === Number(pull));
  }

  editComment(id: string, body: string) {
    const comment = this.comments.find(each => each.id === Number(id));
    return comment && Object.assign(comment, { body });
  }
}
