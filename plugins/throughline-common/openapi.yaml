openapi: 3.1.0
info:
  title: Throughline
  version: '1'
  description: >-
    Releases, promotions, rollouts and traces of the apps in a Backstage catalog.
    Replies may gain fields, and lists of kinds and phases may gain values.
  license:
    name: Apache-2.0
    url: https://www.apache.org/licenses/LICENSE-2.0
servers:
  - url: /
    description: Relative to the plugin's base URL, which ends in /api/throughline.
security:
  - backstage: []

paths:
  /apps:
    get:
      operationId: listApps
      summary: The apps that the caller may read, by name
      description: >-
        Each app takes the permission throughline.app.read.
      parameters:
        - $ref: '#/components/parameters/owner'
        - name: q
          in: query
          allowReserved: true
          description: Part of the name.
          schema: { type: string, maxLength: 200 }
        - name: state
          in: query
          description: Only apps with a stage in this state.
          schema: { $ref: '#/components/schemas/FleetState' }
        - name: hasEntity
          in: query
          schema: { type: boolean }
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200':
          description: One page.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/AppPage' }
        default: { $ref: '#/components/responses/Error' }

  /health:
    get:
      operationId: getLoopHealth
      summary: Whether this replica's loop makes progress
      description: Takes no token, and names no app or cluster.
      security: []
      responses:
        '200':
          description: It does.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/LoopHealth' }
        '503':
          description: It has stalled.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/LoopHealth' }

  /doctor:
    get:
      operationId: getDoctorReport
      summary: What is wrong with the settings, clusters, rights, sources and collector
      description: >-
        Takes the permission throughline.doctor.read, and covers the apps that the caller may read.
        It asks each cluster and the collector, and changes nothing.
      responses:
        '200':
          description: The report, whatever it found.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/DoctorReport' }
        default: { $ref: '#/components/responses/Error' }

  /fleet:
    get:
      operationId: getFleet
      summary: How many apps there are, by owner and state
      description: >-
        It counts the apps for which the caller has the permission throughline.app.read.
      parameters:
        - $ref: '#/components/parameters/owner'
        - name: q
          in: query
          allowReserved: true
          description: Part of the name.
          schema: { type: string, maxLength: 200 }
      responses:
        '200':
          description: The answer.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Fleet' }
        default: { $ref: '#/components/responses/Error' }

  /fleet/dora:
    get:
      operationId: getFleetDora
      summary: The DORA measures of the last 30 days, across apps
      description: >-
        It covers the apps for which the caller has the permission throughline.app.read.
        Counts are sums; the two times are medians of the apps' medians.
      parameters:
        - $ref: '#/components/parameters/owner'
      responses:
        '200':
          description: The answer.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Dora' }
        default: { $ref: '#/components/responses/Error' }

  /approvals:
    get:
      operationId: listApprovals
      summary: The promotions that wait for approval, oldest first
      description: >-
        Each app takes the permission throughline.app.read.
      parameters:
        - { name: app, in: query, schema: { type: string } }
        - name: mine
          in: query
          description: Only those that the caller can approve.
          schema: { type: boolean }
        - $ref: '#/components/parameters/limit'
      responses:
        '200':
          description: The answer.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ApprovalList' }
        default: { $ref: '#/components/responses/Error' }

  /where:
    get:
      operationId: findCommitInFleet
      summary: Where a commit or a pull request is, in all apps
      description: >-
        Gives only the apps for which the caller has throughline.app.read. An id or a number finds the apps whose
        releases brought it. A URL also finds what is older than those, or is not released yet.
      parameters:
        - $ref: '#/components/parameters/sought'
      responses:
        '200':
          description: Up to 20 apps, by name.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/FleetWhereabouts' }
        default: { $ref: '#/components/responses/Error' }

  /rehearsals:
    post:
      operationId: rehearseApp
      summary: Whether an app that is not registered yet would get its name, and be deployed
      description: >-
        Takes the permission throughline.app.read, under any conditions.
        It reserves nothing. Of an app that the caller may not read, it says only
        that the name, the namespace or the host is taken.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/AppProposal' }
      responses:
        '200':
          description: The answer.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Rehearsal' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}:
    parameters:
      - $ref: '#/components/parameters/app'
    get:
      operationId: getStatus
      summary: The app's source, newest release and stages
      description: Takes the permission throughline.app.read.
      responses:
        '200':
          description: The app's status.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/AppStatus' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/health:
    parameters:
      - $ref: '#/components/parameters/app'
    get:
      operationId: getHealth
      summary: How each stage's workloads are doing now
      description: >-
        Takes the permission throughline.app.read. It answers from watches, and waits for no cluster
        for longer than two seconds.
      responses:
        '200':
          description: The answer.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/AppHealth' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/releases:
    parameters:
      - $ref: '#/components/parameters/app'
    get:
      operationId: listReleases
      summary: The app's releases, newest first, and where each has been
      description: >-
        Takes the permission throughline.app.read.
      parameters:
        - name: q
          in: query
          allowReserved: true
          description: >-
            A release's number; part of a commit, image, artifact version, metadata key or value, or KEY=VALUE;
            or the start of the trace id of one of its rollouts or CI runs. Any commit or pull request, as /apps/{app}/where
            takes it, finds the first release that holds it.
          schema: { type: string, maxLength: 500, pattern: '^[^\u0000]*$' }
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200':
          description: The answer.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ReleasePage' }
        default: { $ref: '#/components/responses/Error' }
    post:
      operationId: createRelease
      summary: Read the app's source and cut a release
      description: >-
        Takes the permission throughline.app.release. A request that equals the
        newest release, or repeats an idempotency key, returns that release.
        Past the app's releases per minute, the answer is 429 with Retry-After.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/ReleaseRequest' }
      responses:
        '200':
          description: The release, new or not.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ReleaseResult' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/releases/{release}:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/release'
    get:
      operationId: getRelease
      summary: One release, and how far it has come in each stage
      description: Takes the permission throughline.app.read.
      responses:
        '200':
          description: The release.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ReleaseProgress' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/releases/{release}/reject:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/release'
    post:
      operationId: reject
      summary: Keep a release out of every stage from now on
      description: >-
        Takes the permission throughline.app.approve. A rollout of it that has written nothing yet is aborted.
        Where the release runs, it stays.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/RejectionRequest' }
      responses:
        '200':
          description: The release.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ReleaseProgress' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/releases/{release}/reinstate:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/release'
    post:
      operationId: reinstate
      summary: Undo a rejection
      description: >-
        Takes the permission throughline.app.approve. No rule picks the release up again: someone must promote it.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/RejectionRequest' }
      responses:
        '200':
          description: The release.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ReleaseProgress' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/releases/{release}/confirm-removal:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/release'
    post:
      operationId: confirmRemoval
      summary: Let a release remove what it no longer has
      description: >-
        Takes the permission throughline.app.release. It holds in every stage, and for later releases that lack the same things.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/ConfirmationRequest' }
      responses:
        '200':
          description: What the release removes.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Confirmation' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/pipeline:
    parameters:
      - $ref: '#/components/parameters/app'
    post:
      operationId: changePipeline
      summary: Move the app to another pipeline
      description: >-
        Takes the permission throughline.app.bypass, for the app and for each stage of the pipeline that it leaves.
        It deploys nothing: the app's context must name the new pipeline too.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/PipelineRequest' }
      responses:
        '200':
          description: The app's status.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/AppStatus' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/entity:
    parameters:
      - $ref: '#/components/parameters/app'
    post:
      operationId: giveApp
      summary: Give the app to a catalog entity, or accept its entity's new owner
      description: >-
        Takes the permission throughline.app.decommission for the app, asked as if the app had no owner.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/EntityRequest' }
      responses:
        '200':
          description: The app's status.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/AppStatus' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/diff:
    parameters:
      - $ref: '#/components/parameters/app'
    get:
      operationId: getDiff
      summary: What differs between two releases, or what a promotion would change
      description: >-
        Takes the permission throughline.app.read. It changes nothing, and never gives a Secret's values. The values of
        variables, config files and ConfigMaps are hidden unless the caller has throughline.app.logs.read in all of the app's stages.
      parameters:
        - name: stage
          in: query
          description: Also compare the objects, as they render for this stage.
          schema: { type: string }
        - name: from
          in: query
          description: >-
            By default what the stage runs now, which may be a failed release, several releases, or an image that
            was set by hand; with no stage, the release before "to". To see what a rollback or a promotion would
            change, give "stage" and "to", and leave this out.
          schema: { type: integer, minimum: 1, maximum: 2147483647 }
        - name: to
          in: query
          description: By default what a promotion to the stage would take; with no stage, the newest.
          schema: { type: integer, minimum: 1, maximum: 2147483647 }
      responses:
        '200':
          description: The differences.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ReleaseDiff' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/changes:
    parameters:
      - $ref: '#/components/parameters/app'
    get:
      operationId: getChanges
      summary: The commits and pull requests that a release brings, and takes away
      description: >-
        Takes the permission throughline.app.read. It waits at most 5 s for a Git host, and then gives what is known.
      parameters:
        - name: stage
          in: query
          description: Compare with what this stage runs.
          schema: { type: string }
        - name: from
          in: query
          description: By default what the stage runs; with no stage, the release before "to".
          schema: { type: integer, minimum: 1, maximum: 2147483647 }
        - name: to
          in: query
          description: By default what a promotion to the stage would take; with no stage, the newest.
          schema: { type: integer, minimum: 1, maximum: 2147483647 }
        - name: rollout
          in: query
          description: In place of the others. Compares its release with the one that last succeeded in its stage, or that it rolled back.
          schema: { type: string }
      responses:
        '200':
          description: The commits.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Changes' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/where:
    parameters:
      - $ref: '#/components/parameters/app'
    get:
      operationId: findCommit
      summary: The first release that holds a commit or a pull request, and the stages that run it
      description: >-
        Takes the permission throughline.app.read. It answers 404 if the app's repos have no such commit or pull request,
        and 503 if only the Git host could tell and is down.
      parameters:
        - $ref: '#/components/parameters/sought'
      responses:
        '200':
          description: Where it is.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Whereabouts' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/requests:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: requestPromotion
      summary: Put a release in a stage as soon as the stage's policy allows
      description: >-
        Takes the permission throughline.app.promote. A release that must wait for its soak, for approvals or for a
        window is kept waiting, and starts on its own. If the stage already runs the release, or is rolling it out, that
        rollout is returned. If the release failed there, it is tried again.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/PromotionRequest' }
      responses:
        '200':
          description: The rollout, or what the release waits for.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/PromotionOutcome' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/withdrawals:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: withdrawPromotion
      summary: Take a waiting release out of the stage's line
      description: >-
        Takes the permission throughline.app.promote. Its approvals for the stage go with it.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/WithdrawalRequest' }
      responses:
        '200':
          description: The app's status.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/AppStatus' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/approvals:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: approve
      summary: Approve a release for a stage
      description: >-
        Takes the permission throughline.app.approve, and a user who is in one of the stage's groups
        and did not ask for the promotion. Approving twice counts once.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/ApprovalRequest' }
      responses:
        '200':
          description: The rollout, or what the release still waits for.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/PromotionOutcome' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/rollbacks:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: rollBack
      summary: Go back to a release that has succeeded in the stage
      description: >-
        Takes the permission throughline.app.promote. It waits for no policy, and runs no pre-checks.
        A rollback that is under way is returned as it is.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/RollbackRequest' }
      responses:
        '200':
          description: The rollout, new or not.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/PromotionResult' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/bypasses:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: bypass
      summary: Put a release in a stage past the stages before it and past its policy
      description: >-
        Takes the permission throughline.app.bypass. The release's checks still run.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/BypassRequest' }
      responses:
        '200':
          description: The rollout, new or not.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/PromotionResult' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/redeployments:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: redeploy
      summary: Render the stage's release again, with today's settings
      description: >-
        Takes the permission throughline.app.promote. Refused unless the stage's newest rollout succeeded.
      responses:
        '200':
          description: The new rollout.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/PromotionResult' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/restarts:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: restart
      summary: Redeploy the stage's release, and replace its pods
      description: >-
        Takes the permission throughline.app.promote. The new pods read their Secrets and ConfigMaps anew.
        Refused unless the stage's newest rollout succeeded.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/RestartRequest' }
      responses:
        '200':
          description: The new rollout.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/PromotionResult' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/retry:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: retry
      summary: Roll out again what failed or was aborted in the stage
      description: >-
        Takes the permission throughline.app.promote. In an observed stage it reads the context anew,
        and may also follow a success. An unfinished rollout is returned as it is. A rejected release is refused.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/RetryRequest' }
      responses:
        '200':
          description: The rollout, new or not.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/PromotionResult' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/abort:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: abort
      summary: End the stage's unfinished rollout
      description: >-
        Takes the permission throughline.app.promote. Its Jobs are stopped. What it has written stays.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/AbortRequest' }
      responses:
        '200':
          description: The aborted rollout.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Rollout' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/continue:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: continueCanary
      summary: Let a canary go on that waits for a person
      description: >-
        Takes the permission throughline.app.promote. To skip steps of a canary that the stage requires takes
        throughline.app.bypass too.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/ContinueRequest' }
      responses:
        '200':
          description: The rollout.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Rollout' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/adoption:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    get:
      operationId: getAdoption
      summary: What a promotion would write over the objects that run in the stage
      description: >-
        Takes the permission throughline.app.promote. It changes nothing.
      parameters:
        - name: release
          in: query
          schema: { type: integer, minimum: 1, maximum: 2147483647 }
        - name: revisions
          in: query
          description: The revision at which Helm has each chart, by the name of its Manifests, as in `shop=7,db=2`. By default 1.
          schema:
            type: string
            maxLength: 2000
            pattern: '^[-a-z0-9]+=[0-9]{1,9}(,[-a-z0-9]+=[0-9]{1,9})*$'
      responses:
        '200':
          description: The objects.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Adoption' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/pause:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: pause
      summary: Stop writing to the stage's objects
      description: >-
        Takes the permission throughline.app.promote. Drift is left alone, and rollouts wait.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/PauseRequest' }
      responses:
        '200':
          description: The app's status.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/AppStatus' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/resume:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: resume
      summary: End a pause that was asked for here
      description: >-
        Takes the permission throughline.app.promote. A pause by annotation ends when the annotation is removed.
      responses:
        '200':
          description: The app's status.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/AppStatus' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/edits:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    get:
      operationId: listEdits
      summary: What was changed by hand in the stage, and what a resume would do about each change
      description: >-
        Takes the permission throughline.app.read. It changes nothing. Ask it before a resume, and show both
        the edits that are undone and those that stay.
      responses:
        '200':
          description: The edits.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/StageEdits' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/objects:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    get:
      operationId: listObjects
      summary: The objects that the stage has, each with its health
      description: >-
        Takes the permission throughline.app.read. It reads the watches, and gives no object's content. A stage
        whose objects Throughline does not render has none.
      responses:
        '200':
          description: The objects.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/StageObjects' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/logs:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    get:
      operationId: getPodLogs
      summary: What the app's pods in the stage have printed
      description: >-
        Takes the permission throughline.app.logs.read in the stage. It reads the cluster, and stores nothing.
        To follow the logs, ask again every second or two with the last reply's cursor, and append the lines.
        A reply covers at most 20 containers, and 64 KiB of each.
      parameters:
        - name: workload
          in: query
          description: By default, all of the stage's workloads.
          schema: { type: string, maxLength: 253 }
        - name: pod
          in: query
          description: Only this pod, which must be one of the app's.
          schema: { type: string, maxLength: 253 }
        - name: lines
          in: query
          description: How many of its last lines to give for a container that the cursor does not cover.
          schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
        - name: cursor
          in: query
          description: The cursor of the reply before. Only lines that are newer are then given.
          schema: { type: string, maxLength: 4000 }
      responses:
        '200':
          description: The logs.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/PodLogs' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/stages/{stage}/decommission:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/stage'
    post:
      operationId: decommissionStage
      summary: Remove a stage's objects and history
      description: >-
        Takes the permission throughline.app.decommission. The work goes on in the background; the status lists it until it is done.
      requestBody:
        content:
          application/json:
            schema: { $ref: '#/components/schemas/DecommissionRequest' }
      responses:
        '200':
          description: The stages that are being removed.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/DecommissionResult' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/decommission:
    parameters:
      - $ref: '#/components/parameters/app'
    post:
      operationId: decommissionApp
      summary: Remove all of the app's objects and history, and free its name
      description: >-
        Takes the permission throughline.app.decommission. The work goes on in the background; the status lists it until it is done.
      requestBody:
        content:
          application/json:
            schema: { $ref: '#/components/schemas/DecommissionRequest' }
      responses:
        '200':
          description: The stages that are being removed.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/DecommissionResult' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/dora:
    parameters:
      - $ref: '#/components/parameters/app'
    get:
      operationId: getDora
      summary: The four DORA measures of each stage, from the stored history
      description: Takes the permission throughline.app.read.
      parameters:
        - name: days
          in: query
          schema: { type: integer, minimum: 1, maximum: 365, default: 30 }
      responses:
        '200':
          description: The measures.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Dora' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/events:
    parameters:
      - $ref: '#/components/parameters/app'
    get:
      operationId: listEvents
      summary: What happened to the app's stages between rollouts, newest first
      description: >-
        Takes the permission throughline.app.read.
      parameters:
        - { name: stage, in: query, schema: { type: string } }
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200':
          description: One page.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/StageEventPage' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/rollouts:
    parameters:
      - $ref: '#/components/parameters/app'
    get:
      operationId: listRollouts
      summary: The app's rollouts, newest first
      description: Takes the permission throughline.app.read.
      parameters:
        - { name: stage, in: query, schema: { type: string } }
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200':
          description: One page.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/RolloutPage' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/rollouts/{rollout}:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/rollout'
    get:
      operationId: getRollout
      summary: One rollout, with its metadata, workloads and checks
      description: Takes the permission throughline.app.read.
      responses:
        '200':
          description: The rollout.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/RolloutDetail' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/rollouts/{rollout}/trace:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/rollout'
    get:
      operationId: getTrace
      summary: The rollout's trace, followed by those of its lineage
      description: Takes the permission throughline.app.read.
      responses:
        '200':
          description: The traces.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Lineage' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/rollouts/{rollout}/checks/{check}/logs:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/rollout'
      - { name: check, in: path, required: true, schema: { type: string } }
    get:
      operationId: getCheckLogs
      summary: The end of what each finished attempt of a task printed
      description: Takes the permission throughline.app.logs.read.
      responses:
        '200':
          description: The logs, first attempt first.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/CheckLogs' }
        default: { $ref: '#/components/responses/Error' }

  /apps/{app}/rollouts/{rollout}/workloads/{workload}/logs:
    parameters:
      - $ref: '#/components/parameters/app'
      - $ref: '#/components/parameters/rollout'
      - $ref: '#/components/parameters/workload'
    get:
      operationId: getWorkloadLogs
      summary: The last lines of the container whose crash failed the workload
      description: >-
        Takes the permission throughline.app.logs.read.
      responses:
        '200':
          description: The lines, if a container crashed.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/WorkloadLogs' }
        default: { $ref: '#/components/responses/Error' }

components:
  securitySchemes:
    backstage: { type: http, scheme: bearer }

  parameters:
    limit:
      name: limit
      in: query
      schema: { type: integer, minimum: 1, maximum: 200, default: 20 }
    cursor:
      name: cursor
      in: query
      description: The nextCursor of the page before.
      schema: { type: string }
    owner:
      name: owner
      in: query
      allowReserved: true
      description: An entity ref. Only that owner's apps count.
      schema: { type: string }
    sought:
      name: q
      in: query
      required: true
      allowReserved: true
      description: "At least 7 characters of a commit's id, a pull request's number such as #12, or the URL of either."
      schema: { type: string, maxLength: 1000 }
    workload:
      { name: workload, in: path, required: true, schema: { type: string } }
    release:
      name: release
      in: path
      required: true
      schema: { type: integer, minimum: 1, maximum: 2147483647 }
    app: { name: app, in: path, required: true, schema: { type: string } }
    stage: { name: stage, in: path, required: true, schema: { type: string } }
    rollout:
      { name: rollout, in: path, required: true, schema: { type: string } }

  responses:
    Error:
      description: Backstage's error reply. The message names the cause and the fix.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error:
                type: object
                required: [name, message]
                properties:
                  name: { type: string }
                  message: { type: string }

  schemas:
    StringMap:
      type: object
      additionalProperties: { type: string }

    Attributes:
      type: object
      additionalProperties:
        oneOf: [{ type: string }, { type: number }, { type: boolean }]

    Problem:
      type: object
      description: Something wrong with an app's source.
      required: [severity, message, fix]
      properties:
        severity: { type: string, enum: [error, warning] }
        message: { type: string }
        fix: { type: string }
        file: { type: string }
        line: { type: integer, description: Counted from 1. }
        column: { type: integer, description: Counted from 1. }

    RolloutState:
      type: string
      enum: [Pending, Running, Succeeded, Failed, Superseded, Aborted]

    StepState:
      type: string
      description: The state of a workload or check within a rollout.
      enum: [Pending, Running, Succeeded, Failed, Superseded, Aborted, Skipped]

    Phase:
      type: string
      enum:
        - pre-tasks
        - pre-evaluations
        - deploy
        - post-tasks
        - post-evaluations
        - promotion-tasks
        - failure-tasks

    Driver:
      type: string
      description: >-
        How a stage makes a release real. Built in are apply, git, argocd and observe (something else deploys),
        and backend modules can add more. To know what a stage can do, read its traits.

    DriverTraits:
      type: object
      description: What a stage's driver does.
      required: [promotable, ownsObjects, rendersSpecs]
      properties:
        promotable:
          type: boolean
          description: Throughline decides what runs in the stage. False where it only observes.
        ownsObjects:
          type: boolean
          description: Throughline writes the objects to the cluster itself, so it prunes, repairs and deletes them.
        rendersSpecs:
          type: boolean
          description: The stage deploys objects rendered from specs. False where it only sets versions, or observes.

    AppProposal:
      type: object
      additionalProperties: false
      required: [app, entity]
      properties:
        app: { type: string }
        entity: { type: string, description: The ref of the app's entity. }
        owner: { type: string, description: The entity's spec.owner. }
        system: { type: string, description: The entity's spec.system. }
        repo:
          type: string
          description: The URL of the repo that has the entity's file. Without this or commit, an app that has a source counts as another's.
        commit:
          type: string
          pattern: '^[0-9a-f]{40,64}$'
          description: In place of repo, a commit that the repo has.
        location:
          type: string
          description: The URL of the folder that has the entity's file. With files, it is held against allowedSources.
        source:
          type: string
          description: 'The throughline.dev/source annotation. Default: dir:.throughline'
        files:
          type: array
          description: The source folder. Without it, only the name is checked. Manifests are rendered too if their files are here, with paths that may start with ../, and their remote charts are public.
          items:
            type: object
            additionalProperties: false
            required: [path, content]
            properties:
              path: { type: string }
              content: { type: string }
        readSource:
          type: boolean
          description: If the entity has the app already and its source has never been read, do not wait for the next poll.

    Rehearsal:
      type: object
      required: [name, findings]
      properties:
        name:
          type: string
          description: >-
            free: the entity would get the name. own: it has the name already. needs-consent: it gets the app of that
            name once the cluster or the operator agrees. taken: it would not get the name.
          enum: [free, own, needs-consent, taken]
        findings:
          type: array
          items: { $ref: '#/components/schemas/RehearsalFinding' }
        waitsForCi: { $ref: '#/components/schemas/CiWait' }
        observed:
          type: boolean
          description: The files deploy nothing, because something else deploys the app. Absent unless so.
        stages:
          type: array
          description: Those of the pipeline that the files name, or of the default one. Absent if the files cannot be read.
          items: { type: string }

    RehearsalFinding:
      type: object
      required: [subject, severity, message, fix]
      properties:
        subject: { type: string, enum: [name, source, files, namespace, host] }
        severity: { type: string, enum: [error, warning] }
        message: { type: string }
        fix: { type: string }

    CiWait:
      type: object
      description: >-
        The app's files are valid, but no release can be cut from them until CI asks for one. That is no error, and is
        not among the source's problems.
      required: [workloads, artifacts, reason, command]
      properties:
        workloads:
          type: array
          description: Those that have no image yet.
          items: { type: string }
        artifacts:
          type: array
          description: Those that have no version yet.
          items: { type: string }
        reason:
          type: string
          description: Such as "Waiting for CI to release the first image of api."
        command: { type: string, description: What CI runs to end the wait. }

    AppStatus:
      type: object
      required: [app, pipeline, source, release, stages]
      properties:
        app: { type: string }
        backendVersion: { type: string, description: Of Throughline's plugin. }
        entityRef:
          {
            type: string,
            description: The entity that holds the app's name. Absent if it has none.,
          }
        entityMissing:
          type: boolean
          description: The entity has left the catalog, so link to the app under the fleet page. Absent unless it has.
        pipeline: { type: string }
        waitsForCi: { $ref: '#/components/schemas/CiWait' }
        follows:
          type: array
          description: Absent if the app follows nothing.
          items: { $ref: '#/components/schemas/Follow' }
        source: { $ref: '#/components/schemas/SourceStatus' }
        release:
          description: The newest release.
          oneOf: [{ $ref: '#/components/schemas/Release' }, { type: 'null' }]
        stages:
          type: array
          description: Each stage comes after those that it depends on.
          items: { $ref: '#/components/schemas/StageStatus' }
        decommissioning:
          type: array
          description: The stages that are being removed. Absent if none is.
          items: { $ref: '#/components/schemas/Removal' }
        leftBehind:
          type: array
          description: The workloads that still run where a stage was before it moved or left the pipeline. Absent if there are none.
          items: { $ref: '#/components/schemas/LeftBehind' }

    SourceStatus:
      type: object
      required: [problems]
      properties:
        location:
          { type: string, description: The throughline.dev/source annotation. }
        commit: { type: string }
        readAt: { type: string, format: date-time }
        problems:
          type: array
          items: { $ref: '#/components/schemas/Problem' }

    StageStatus:
      type: object
      required:
        [name, after, promotion, traits, cluster, rollout, lastSucceeded, next]
      properties:
        name: { type: string }
        after: { type: array, items: { type: string } }
        afterMode:
          type: string
          description: Whether a release must pass all of those stages, or any one.
          enum: [all, any]
        promotion: { type: string, enum: [automatic, manual] }
        policy: { $ref: '#/components/schemas/Policy' }
        driver: { $ref: '#/components/schemas/Driver' }
        traits: { $ref: '#/components/schemas/DriverTraits' }
        cluster: { type: string }
        namespace: { type: string }
        rollout:
          description: The stage's newest rollout.
          oneOf: [{ $ref: '#/components/schemas/Rollout' }, { type: 'null' }]
        lastSucceeded:
          oneOf: [{ $ref: '#/components/schemas/Rollout' }, { type: 'null' }]
        next: { $ref: '#/components/schemas/NextPromotion' }
        rollback:
          description: What a rollback that names no release would do now. It goes by what runs.
          allOf: [{ $ref: '#/components/schemas/NextPromotion' }]
        retry:
          description: >-
            What a retry would do now. Offer one only if this has a release. It has none if there is nothing
            to retry or the release was rejected, and its reason then says so.
          allOf: [{ $ref: '#/components/schemas/NextPromotion' }]
        waiting:
          type: array
          description: The releases that start here on their own once the policy allows, newest first. Absent if none does.
          items: { $ref: '#/components/schemas/PendingPromotion' }
        pause: { $ref: '#/components/schemas/Pause' }
        running:
          type: array
          description: >-
            What the cluster has, whatever any rollout wanted. Empty if nothing runs there.
            With health.seenAt, it is what was last seen.
          items: { $ref: '#/components/schemas/RunningWorkload' }
        runningRelease:
          type: integer
          description: The release that all the workloads run. Absent if they are mixed, or run none.
        health: { $ref: '#/components/schemas/Health' }
        runsIn:
          type: object
          description: Where the stage still runs, if its settings now name another place. Its next rollout goes there.
          required: [cluster, namespace]
          properties:
            cluster: { type: string }
            namespace: { type: string }
        canary: { $ref: '#/components/schemas/Canary' }
        wave:
          type: string
          description: The wave that the stage is in. A release that fails in one of its stages halts in the others.
        leftRunning:
          type: array
          description: >-
            The tasks that ended rollouts have left to finish, such as "pre-task migrate of release 3".
            An abort stops them. Absent if there are none.
          items: { type: string }
        lastEvent: { $ref: '#/components/schemas/StageEvent' }
        rejected:
          description: Present if the release of its newest rollout has been rejected.
          allOf: [{ $ref: '#/components/schemas/Verdict' }]

    NextPromotion:
      type: object
      description: What a promotion that names no release would do now.
      required: [reason]
      properties:
        release:
          type: integer
          description: The release that it would roll out. Absent if there is none.
        reason: { type: string, description: 'Why that release, or why none.' }
        leaves:
          type: integer
          description: >-
            Of a rollback: the release that it takes out of the stage, which need not be that of the newest rollout.
            Absent if it only puts back what was changed by hand.
        waitingFor:
          type: array
          description: What the release would have to wait for. Absent if nothing.
          items: { $ref: '#/components/schemas/Wait' }

    Policy:
      type: object
      description: What a release must wait for before it enters a stage. Absent if nothing.
      properties:
        soakSeconds: { type: number }
        approvals:
          type: object
          required: [groups, count]
          properties:
            groups: { type: array, items: { type: string } }
            count: { type: integer }
            excludeAuthors:
              type: boolean
              description: Whoever wrote one of a release's commits cannot approve it. Absent unless so.
        windows:
          type: array
          description: In words, such as "Mon-Thu 09:00-16:00 Europe/Oslo".
          items: { type: string }
        autoRollback: { type: boolean }
        canary:
          {
            type: string,
            description: The name of the Canary that the stage requires.,
          }

    WaitKind:
      type: string
      description: 'upstream: a stage before. request: someone to promote it. removal: someone to confirm what it removes.'
      enum: [upstream, request, soak, approval, window, freeze, removal]

    Wait:
      type: object
      required: [kind, message]
      properties:
        kind: { $ref: '#/components/schemas/WaitKind' }
        message: { type: string }
        until:
          type: string
          format: date-time
          description: When it ends, if only time has to pass.

    Verdict:
      type: object
      description: An approval or a rejection.
      required: [by, time]
      properties:
        by: { type: string }
        time: { type: string, format: date-time }
        reason: { type: string }

    ReleaseVerdict:
      type: object
      description: A rejection of a release, or the undoing of one. Both stay in the history.
      required: [kind, release, by, time]
      properties:
        kind: { type: string, enum: [rejected, reinstated] }
        release: { type: integer }
        by:
          type: string
          description: A user's entity ref, or a service's subject.
        time: { type: string, format: date-time }
        reason: { type: string }

    PendingPromotion:
      type: object
      required: [release, since, waitingFor, approvals]
      properties:
        release: { type: integer }
        since: { type: string, format: date-time }
        requestedBy: { type: string, description: Absent if a rule asked. }
        reason: { type: string }
        waitingFor:
          type: array
          items: { $ref: '#/components/schemas/Wait' }
        approvals:
          type: array
          description: Those that count.
          items: { $ref: '#/components/schemas/Verdict' }
        removals:
          type: array
          description: What it takes out of the stage. Absent if nothing.
          items: { $ref: '#/components/schemas/ReleaseRemoval' }

    ReleaseRemoval:
      type: object
      description: Something that a stage, or an earlier release, has and a release lacks.
      required: [kind, name, message]
      properties:
        kind:
          type: string
          description: 'configuration: the Secret and the ConfigMap of that name, which a workload stops reading. object: a custom resource, named `KIND/NAME`.'
          enum: [workload, context, configuration, manifests, object, canary]
        name: { type: string }
        message: { type: string }
        consent:
          type: string
          description: 'stated: in the context. confirmed: by a person. Absent if neither.'
          enum: [stated, confirmed]

    ConfirmationRequest:
      type: object
      additionalProperties: false
      properties:
        reason: { $ref: '#/components/schemas/Reason' }

    Confirmation:
      type: object
      required: [release, removals]
      properties:
        release: { type: integer }
        removals:
          type: array
          description: From all stages together.
          items: { $ref: '#/components/schemas/ReleaseRemoval' }

    PipelineRequest:
      type: object
      additionalProperties: false
      required: [pipeline, reason]
      properties:
        pipeline: { type: string, maxLength: 200 }
        reason: { $ref: '#/components/schemas/Reason' }

    EntityRequest:
      type: object
      additionalProperties: false
      required: [entity]
      properties:
        entity:
          type: string
          maxLength: 200
          description: An entity ref. A bare name is a Component's, in the namespace default.
        reason: { $ref: '#/components/schemas/Reason' }

    Decision:
      type: object
      description: How and why a release came to be put in a stage.
      required: [kind]
      properties:
        kind:
          type: string
          enum: [automatic, manual, retry, redeploy, rollback, bypass]
        reason: { type: string }
        requestedAt:
          type: string
          format: date-time
          description: Absent if it started at once.
        approvals:
          type: array
          items: { $ref: '#/components/schemas/Verdict' }
        waits:
          type: array
          description: What it waited for. These may overlap.
          items:
            type: object
            required: [kind, since, until]
            properties:
              kind: { $ref: '#/components/schemas/WaitKind' }
              since: { type: string, format: date-time }
              until: { type: string, format: date-time }
        bypassed:
          type: array
          description: What a hotfix did not wait for.
          items: { $ref: '#/components/schemas/WaitKind' }
        rolledBack:
          { type: integer, description: The release that a rollback left. }
        takeOver:
          type: boolean
          description: It may take a shared target's fields from other stages.
        restart:
          type: boolean
          description: It replaces the pods, even if nothing else has changed.

    Release:
      type: object
      required: [id, createdAt, cause, workloads, artifacts, metadata]
      properties:
        id: { type: integer, description: 'Numbered per app, from 1.' }
        createdAt: { type: string, format: date-time }
        cause:
          type: string
          enum: [source, request, application, discovery, registry]
        version: { type: string, description: From the app's release matrix. }
        createdBy:
          { type: string, description: The user or service that asked. }
        commit: { type: string }
        offBranch:
          type: boolean
          description: Its commit was not on the source's branch. Absent otherwise.
        traceparent: { type: string, description: The CI run's. }
        workloads:
          type: array
          items: { $ref: '#/components/schemas/ReleasedWorkload' }
        images:
          type: array
          description: Every image that it names, in any stage. Absent if no registry was listed when it was cut, so that it pinned none.
          items: { $ref: '#/components/schemas/ReleasedImage' }
        manifests:
          type: array
          description: Absent if it has none.
          items: { $ref: '#/components/schemas/ReleasedManifests' }
        artifacts: { $ref: '#/components/schemas/StringMap' }
        metadata: { $ref: '#/components/schemas/StringMap' }
        rejected: { $ref: '#/components/schemas/Verdict' }

    ReleasedImage:
      type: object
      description: It has a digest, or a reason for having none.
      required: [image]
      properties:
        image: { type: string }
        digest: { type: string, description: What every stage runs. }
        unpinned: { type: string, description: Why it is not pinned. }

    Follow:
      type: object
      description: An image or a chart whose new tags are released.
      required: [kind, name, address, rule]
      properties:
        kind: { type: string, enum: [image, chart] }
        name:
          type: string
          description: Its key among the images or the artifacts of a release request.
        address: { type: string }
        rule: { type: string, description: Such as "semver ^1.0.0". }
        group:
          type: string
          description: Those of one group are released together, at the same version.
        latest:
          type: string
          description: The latest tag that matches or, where one tag is followed, its digest. Absent until one is found.
        reason: { type: string, description: Why that is not released. }
        problem: { $ref: '#/components/schemas/Problem' }

    ReleasedManifests:
      type: object
      required: [name, type, sources, charts]
      properties:
        name: { type: string }
        type: { type: string, description: 'files, kustomize or helm.' }
        sources:
          type: array
          description: Its files, folder or chart, as its document names them.
          items: { type: string }
        stages:
          type: array
          description: Absent if it is in every stage.
          items: { type: string }
        charts:
          type: array
          description: The charts that the release holds for it, with their dependencies.
          items: { $ref: '#/components/schemas/ReleasedChart' }

    ReleasedChart:
      type: object
      required: [name]
      properties:
        name: { type: string }
        version: { type: string }
        digest:
          type: string
          description: Of its archive. Absent for a chart in the repo, which the release's commit names.

    ReleasedWorkload:
      type: object
      required: [name, image, version]
      properties:
        name: { type: string }
        image: { type: string }
        version:
          {
            type: string,
            description: "What a discovered workload states; else the image's tag, or the start of its digest.",
          }
        traceparent: { type: string }
        origin: { type: string, description: The repo that it is built from. }
        commit: { type: string, description: In its origin. }
        containers:
          type: array
          description: Present for a workload of Manifests that has several containers, init containers included.
          items:
            type: object
            required: [name, key, image]
            properties:
              name: { type: string }
              key:
                type: string
                description: Its key among the images of a release request.
              image: { type: string }

    ReleaseRequest:
      type: object
      additionalProperties: false
      properties:
        images:
          description: Image by workload name. For one container of a workload of Manifests, by WORKLOAD/CONTAINER.
          allOf: [{ $ref: '#/components/schemas/StringMap' }]
        artifacts:
          description: Version by artifact name.
          allOf: [{ $ref: '#/components/schemas/StringMap' }]
        commit:
          type: string
          description: Read the source at this commit. One that is not on the source's branch enters only stages with offBranchCommits.
        pin:
          type: boolean
          description: Also pin the images that have carried over unpinned, and look up again the tags that only files name.
        originCommits:
          description: By workload name, the commit in its origin. It stays for as long as the image does.
          allOf: [{ $ref: '#/components/schemas/StringMap' }]
        metadata: { $ref: '#/components/schemas/StringMap' }
        traceparent: { type: string }
        tracestate: { type: string }
        workload:
          type: string
          description: >-
            Give the metadata and traceparent to this workload, for as long as
            its image stays, instead of to the release.
        idempotencyKey: { type: string, minLength: 1, maxLength: 200 }

    ReleaseResult:
      type: object
      required: [release, created, warnings]
      properties:
        release: { $ref: '#/components/schemas/Release' }
        created: { type: boolean }
        warnings:
          type: array
          items: { $ref: '#/components/schemas/Problem' }

    ReleaseProgress:
      type: object
      required: [release, stages]
      properties:
        release: { $ref: '#/components/schemas/Release' }
        stages:
          type: array
          items: { $ref: '#/components/schemas/ReleaseInStage' }

    ReleaseInStage:
      type: object
      required: [name, rollout, outlook, reason]
      properties:
        name: { type: string }
        rollout:
          description: The release's newest rollout in this stage.
          oneOf: [{ $ref: '#/components/schemas/Rollout' }, { type: 'null' }]
        outlook:
          type: string
          description: >-
            arrived: it has a rollout here. waiting: it can still come.
            stopped: it failed, or was rejected or overtaken on the way.
          enum: [arrived, waiting, stopped]
        reason: { type: string }
        waitingFor:
          type: array
          description: Present while it is waiting.
          items: { $ref: '#/components/schemas/Wait' }

    Reason: { type: string, maxLength: 500, pattern: '^[^\u0000]*$' }

    ReleaseId: { type: integer, minimum: 1, maximum: 2147483647 }

    PromotionRequest:
      type: object
      additionalProperties: false
      properties:
        release:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: By default, the newest release that has passed the stages before.
        reason: { $ref: '#/components/schemas/Reason' }
        rollout:
          type: string
          description: Refuse if the stage has had another release since this rollout.
        takeOver:
          type: boolean
          description: Take a shared target's fields from the stages that hold them.

    PromotionOutcome:
      type: object
      description: It has either a rollout or a pending promotion, unless an approved release has yet to be asked for.
      required: [release, created]
      properties:
        release: { type: integer }
        rollout: { $ref: '#/components/schemas/Rollout' }
        pending: { $ref: '#/components/schemas/PendingPromotion' }
        created: { type: boolean, description: This call started the rollout. }

    WithdrawalRequest:
      type: object
      additionalProperties: false
      properties:
        release:
          description: By default, the only one that waits.
          allOf: [{ $ref: '#/components/schemas/ReleaseId' }]
        reason: { $ref: '#/components/schemas/Reason' }

    ApprovalRequest:
      type: object
      additionalProperties: false
      properties:
        release:
          description: By default, the only one that waits for approval.
          allOf: [{ $ref: '#/components/schemas/ReleaseId' }]
        reason: { $ref: '#/components/schemas/Reason' }

    RejectionRequest:
      type: object
      additionalProperties: false
      properties:
        reason: { $ref: '#/components/schemas/Reason' }

    RollbackRequest:
      type: object
      additionalProperties: false
      properties:
        release:
          description: By default, the last release that succeeded here before the one that runs, and was not rejected or rolled back.
          allOf: [{ $ref: '#/components/schemas/ReleaseId' }]
        reason: { $ref: '#/components/schemas/Reason' }
        rollout:
          type: string
          description: Refuse unless this is the stage's newest rollout.
        takeOver: { type: boolean }

    BypassRequest:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        release:
          description: By default, the newest.
          allOf: [{ $ref: '#/components/schemas/ReleaseId' }]
        reason: { $ref: '#/components/schemas/Reason' }
        takeOver: { type: boolean }

    ReleaseDiff:
      type: object
      description: Each list holds only what differs.
      required: [to, images, artifacts, metadata, documents]
      properties:
        stage: { type: string }
        from:
          type: integer
          description: Absent if there is nothing before. If the stage runs parts of several releases, the latest to arrive.
        to: { type: integer }
        notes:
          type: array
          description: >-
            Sentences to show above the diff, about what the stage runs: workloads of another release than "from",
            images set by hand, and other edits by hand. Absent if there are none. If there are any, do not say that nothing changes.
          items: { type: string }
        removals:
          type: array
          description: Absent if there are none.
          items: { $ref: '#/components/schemas/ReleaseRemoval' }
        envHidden:
          type: boolean
          description: The patches do not show the values of variables, or the content of config files. Absent if they do.
        commit: { $ref: '#/components/schemas/ValueChange' }
        images:
          type: array
          items: { $ref: '#/components/schemas/ValueChange' }
        artifacts:
          type: array
          items: { $ref: '#/components/schemas/ValueChange' }
        metadata:
          type: array
          items: { $ref: '#/components/schemas/ValueChange' }
        documents:
          type: array
          items: { $ref: '#/components/schemas/DocumentChange' }

    Changes:
      type: object
      required: [to, commits, total, removed, removedTotal, notes]
      properties:
        from:
          type: integer
          description: Absent if no earlier release is recorded. The commits then start with those of the app's oldest release.
        to: { type: integer }
        commits:
          type: array
          description: What "to" has and "from" lacks. Newest first in each repo, and at most 250.
          items: { $ref: '#/components/schemas/Commit' }
        total: { type: integer, description: How many such commits are known. }
        removed:
          type: array
          description: What "from" has and "to" lacks, as after a rollback. At most 250.
          items: { $ref: '#/components/schemas/Commit' }
        removedTotal: { type: integer }
        notes:
          type: array
          description: A sentence for each reason why the lists may lack commits. Empty if they are whole.
          items: { type: string }
        pending:
          type: boolean
          description: The Git host has yet to answer, so ask again later. Absent unless so.
        untracked:
          type: boolean
          description: The releases name no commits that a Git host could list, as when the source is a folder. Absent unless so.

    Commit:
      type: object
      required:
        [sha, url, repo, subject, author, authoredAt, workloads, tickets]
      properties:
        sha: { type: string }
        url: { type: string }
        repo: { type: string, description: The repo's URL. }
        subject: { type: string }
        author:
          type: string
          description: A name. For the merge of a pull request, that of the pull request's author.
        coAuthors: { type: array, items: { type: string } }
        authoredAt:
          type: string
          format: date-time
          description: For a squash, that of the earliest commit in it.
        isMerge:
          { type: boolean, description: Absent unless it has several parents. }
        workloads:
          type: array
          description: Those that get it, or lose it, with their images. Empty if only the source does.
          items: { type: string }
        pullRequest:
          type: object
          required: [number, url, title, author]
          properties:
            number: { type: integer }
            url: { type: string }
            title: { type: string }
            author: { type: string }
        tickets:
          type: array
          description: Those that it or its pull request names, by the patterns in throughline.tickets.
          items:
            type: object
            required: [id, url]
            properties:
              id: { type: string }
              url: { type: string }

    Whereabouts:
      type: object
      required: [app, repo, sha, url, subject, stages]
      properties:
        app: { type: string }
        repo: { type: string, description: The repo's URL. }
        sha:
          type: string
          description: For a pull request, the commit that merged it, or its newest while it is not merged.
        url: { type: string, description: Of the commit or pull request. }
        subject: { type: string }
        pullRequest:
          type: object
          required: [number, url, title, state]
          properties:
            number: { type: integer }
            url: { type: string }
            title: { type: string }
            state: { type: string, enum: [open, merged, closed] }
        mergedAs:
          type: string
          description: The commit that took its place in a squash or a rebase.
        release:
          type: integer
          description: The first that holds it. Absent if none does.
        orEarlier:
          type: boolean
          description: The release before that one has expired, and may have held it too. Absent unless so.
        stages:
          type: array
          description: In the pipeline's order.
          items: { $ref: '#/components/schemas/StageWhereabouts' }

    StageWhereabouts:
      type: object
      required: [name, running, reason]
      properties:
        name: { type: string }
        running:
          type: boolean
          description: All of the stage's workloads run releases that hold it.
        since:
          type: string
          format: date-time
          description: Since when it has run there without a break. Absent unless it runs.
        partly:
          type: boolean
          description: Only some pods run it, as during a rollout. Absent unless so.
        release:
          type: integer
          description: The release that the stage runs, whether or not that holds it. Absent if it runs none, or several.
        lacking:
          type: array
          description: The workloads that are built from the same repo, at a commit without it. Absent if there are none.
          items: { type: string }
        reason: { type: string, description: The same in words. }

    FleetWhereabouts:
      type: object
      required: [items, more]
      properties:
        items:
          type: array
          items:
            type: object
            required: [app]
            properties:
              app: { type: string }
              entityRef: { type: string }
              entityMissing: { type: boolean }
              found: { $ref: '#/components/schemas/Whereabouts' }
              problem:
                type: string
                description: In place of "found", why it cannot be told for this app.
        more: { type: boolean, description: Further apps have it. }

    ValueChange:
      type: object
      required: [name]
      properties:
        name: { type: string }
        from: { type: string, description: Absent if it is added. }
        to: { type: string, description: Absent if it is removed. }
        byHand:
          type: boolean
          description: True if "from" is an image that runs in the stage and that no release put there. Absent otherwise.

    DocumentChange:
      type: object
      required: [kind, name, change, patch]
      properties:
        kind: { type: string, enum: [spec, context, check, object, file] }
        name:
          {
            type: string,
            description: 'Such as api, Manifests/shop, Deployment/api or Job/migrate (hook). A config file has its workload and its path.',
          }
        change: { type: string, enum: [added, changed, removed] }
        patch:
          type: string
          description: The hunks of a unified diff of its YAML, or of a config file's lines.

    RestartRequest:
      type: object
      additionalProperties: false
      properties:
        reason: { $ref: '#/components/schemas/Reason' }

    RetryRequest:
      type: object
      additionalProperties: false
      properties:
        rollout:
          type: string
          description: Refuse unless this is the stage's newest rollout.
        reason: { $ref: '#/components/schemas/Reason' }
        takeOver:
          type: boolean
          description: Take a shared target's fields from the stages that hold them.

    AbortRequest:
      type: object
      additionalProperties: false
      properties:
        rollout:
          type: string
          description: Refuse unless this is the stage's newest rollout.
        reason: { $ref: '#/components/schemas/Reason' }

    ContinueRequest:
      type: object
      additionalProperties: false
      properties:
        step:
          type: string
          description: Refuse unless this is the id of the step that runs.
        all:
          type: boolean
          description: Ends the step even if it does not wait yet, and skips those after it.
        reason: { $ref: '#/components/schemas/Reason' }

    Canary:
      type: object
      description: >-
        A rollout's canary. A stage's status has it, without its objectives, from the first step until its pods are removed.
      required: [name, release, progress, reason, split, steps]
      properties:
        name: { type: string }
        release: { type: integer }
        required: { type: boolean, description: The stage requires it. }
        progress:
          type: string
          description: >-
            `pending`, `measuring`, `waiting` for a person, `promoting` while the workloads' own pods are replaced,
            `returning` while traffic goes back to the stable side, and at last `passed` or `stopped`.
        reason: { type: string }
        split:
          type: array
          description: As it is now, or last was. Empty before the first step.
          items: { $ref: '#/components/schemas/CanarySplit' }
        steps:
          type: array
          items: { $ref: '#/components/schemas/CanaryStep' }
        objectives:
          type: array
          items: { $ref: '#/components/schemas/CanaryObjective' }

    CanarySplit:
      type: object
      required: [workload, share, exact, canaryPods, stablePods]
      properties:
        workload: { type: string }
        share: { type: number, description: "The canary's, in percent." }
        exact:
          type: boolean
          description: True if an HTTPRoute's weights set the share, and false if it follows the pod counts.
        canaryPods: { type: integer, description: Those that are ready. }
        stablePods: { type: integer, description: Those that are ready. }

    CanaryStep:
      type: object
      required: [id, weight, seconds, measuredSeconds, state, reason]
      properties:
        id: { type: string, description: Also the id of its span. }
        weight: { type: integer }
        seconds: { type: integer, description: How long it is to be measured. }
        measuredSeconds: { type: integer }
        hold: { type: boolean }
        state: { $ref: '#/components/schemas/StepState' }
        reason: { type: string }
        waitsFor:
          type: string
          description: Why it waits for a person, which is `hold` or `inconclusive`. Absent if it does not.
        startedAt: { type: string, format: date-time }
        finishedAt: { type: string, format: date-time }

    CanaryObjective:
      type: object
      required: [name, goal, outcome, reason, points]
      properties:
        name: { type: string, description: 'Such as "error-rate of api".' }
        goal:
          {
            type: string,
            description: 'Such as "< 0.01", or "at most 20% above stable".',
          }
        target:
          {
            type: number,
            description: Absent if it compares with the stable side.,
          }
        outcome:
          type: string
          description: In the last step that measured it. `met`, `missed` or `inconclusive`.
        reason: { type: string }
        points:
          type: array
          description: Oldest first, over all steps. Of a long step, only some are kept.
          items:
            type: object
            required: [time, canary]
            properties:
              time: { type: string, format: date-time }
              canary: { type: number }
              stable: { type: number }

    PromotionResult:
      type: object
      required: [rollout, created]
      properties:
        rollout: { $ref: '#/components/schemas/Rollout' }
        created: { type: boolean }

    Rollout:
      type: object
      required:
        [id, stage, release, state, reason, traceId, createdAt, workloads]
      properties:
        id: { type: string }
        stage: { type: string }
        release: { type: integer }
        state: { $ref: '#/components/schemas/RolloutState' }
        reason:
          { type: string, description: 'What it waits for, or how it ended.' }
        traceId: { type: string }
        createdAt: { type: string, format: date-time }
        finishedAt: { type: string, format: date-time }
        promotedBy: { type: string, description: Absent if a rule promoted it. }
        current:
          type: string
          description: >-
            Only in the lists of rollouts and releases. The stage runs what this rollout brought, in all of its
            workloads or in some, whatever the rollout's state. Absent if it does not.
          enum: [all, some]
        decision: { $ref: '#/components/schemas/Decision' }
        traceUrl:
          type: string
          description: The trace in the tracing backend, if the operator has named one.
        warnings:
          type: array
          description: What went wrong without stopping it. Absent if nothing did.
          items: { type: string }
        workloads:
          type: array
          items: { $ref: '#/components/schemas/ReleasedWorkload' }

    RolloutPage:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items: { $ref: '#/components/schemas/Rollout' }
        verdicts:
          type: array
          description: >-
            The rejections and reinstatements from the time that this page covers, newest first, to show between
            the rollouts by their times. They hold for all stages. At most 200. Absent if there are none.
          items: { $ref: '#/components/schemas/ReleaseVerdict' }
        nextCursor: { type: string }

    RolloutDetail:
      type: object
      required:
        [rollout, release, cluster, namespace, metadata, workloads, checks]
      properties:
        changedNothing:
          type: boolean
          description: A redeploy that succeeded with nothing to write, so no pod was replaced. Its reason says so too.
        rollout: { $ref: '#/components/schemas/Rollout' }
        release: { $ref: '#/components/schemas/Release' }
        cluster: { type: string }
        namespace: { type: string }
        metadata:
          type: array
          description: What the app's own checks and spans get.
          items: { $ref: '#/components/schemas/MetadataEntry' }
        workloads:
          type: array
          items: { $ref: '#/components/schemas/WorkloadProgress' }
        checks:
          type: array
          description: The app's and the workloads' checks, in the order of their phases.
          items: { $ref: '#/components/schemas/Check' }
        canary: { $ref: '#/components/schemas/Canary' }
        deliveries:
          type: array
          description: What was done outside the cluster, such as in Git or Argo CD, in order. Absent if nothing was.
          items: { $ref: '#/components/schemas/Delivery' }

    Delivery:
      type: object
      required: [id, kind, title, name, state, reason]
      properties:
        id: { type: string, description: Also the id of its span. }
        kind:
          type: string
          description: Built in are release-pull-request, commit, merge and sync. A module's driver can add more.
        title:
          type: string
          description: 'The kind in words, such as "Commit", "Pull request" or "Argo CD sync".'
        name: { type: string }
        state: { $ref: '#/components/schemas/StepState' }
        reason: { type: string }
        url:
          type: string
          description: Where to see its work, such as a commit or a pull request. Always http or https.
        awaitsPerson:
          type: boolean
          description: True if it ends when someone acts at its url, as by merging a pull request. Absent otherwise.
        startedAt: { type: string, format: date-time }
        finishedAt: { type: string, format: date-time }

    MetadataEntry:
      type: object
      required: [key, value, from]
      properties:
        key: { type: string }
        value: { type: string }
        from: { type: string, enum: [context, stage, release, workload] }

    WorkloadProgress:
      type: object
      required: [name, image, version, state, reason, metadata]
      properties:
        name: { type: string }
        image: { type: string }
        version: { type: string }
        state: { $ref: '#/components/schemas/StepState' }
        reason: { type: string }
        metadata:
          type: array
          description: What this workload's checks and spans get, the app's included.
          items: { $ref: '#/components/schemas/MetadataEntry' }
        diagnosis: { $ref: '#/components/schemas/Diagnosis' }
        object:
          type: string
          description: Kind/name of a discovered workload.

    Check:
      type: object
      required: [id, kind, role, name, phase, state, reason, attempts]
      properties:
        id: { type: string, description: Also the id of the check's span. }
        kind:
          type: string
          description: Built in are task, evaluation and hook. Modules can add more.
        role:
          type: string
          enum: [task, evaluation]
          description: A task can have logs, and an evaluation has objectives. A check of a module's kind is a task.
        name: { type: string }
        workload:
          { type: string, description: Absent for the app's own checks. }
        phase: { $ref: '#/components/schemas/Phase' }
        state: { $ref: '#/components/schemas/StepState' }
        reason: { type: string }
        url:
          type: string
          description: Where to see its work, if a module's check gives that. Always http or https.
        attempts: { type: integer }
        startedAt: { type: string, format: date-time }
        finishedAt: { type: string, format: date-time }
        blocking:
          type: boolean
          description: False if its failure is only a warning. Absent otherwise.
        needs:
          type: array
          description: The checks of its phase that it waits for.
          items: { type: string }
        hook:
          type: object
          description: Present for a chart's hook or test, which has the kind `hook`.
          required: [manifests, event, object]
          properties:
            manifests:
              { type: string, description: The name of the chart's Manifests. }
            event:
              { type: string, description: 'Such as `pre-upgrade`, or `test`.' }
            object: { type: string, description: 'Such as `Job/migrate`.' }
        objectives:
          type: array
          description: What an evaluation's last attempt measured.
          items: { $ref: '#/components/schemas/Measurement' }

    Measurement:
      type: object
      required: [name, provider, query, target, outcome, reason]
      properties:
        name: { type: string, description: 'Its own, or its number from 1.' }
        provider: { type: string }
        query: { type: string, description: As it was sent. }
        target: { type: string, description: 'Such as "< 0.01".' }
        value: { type: number, description: Absent if there was no finite one. }
        outcome:
          type: string
          enum:
            - met
            - missed
            - no-data
            - not-a-number
            - several-series
            - unreachable
            - invalid
        reason: { type: string }

    Dora:
      type: object
      required: [since, until, stages]
      properties:
        since: { type: string, format: date-time }
        until: { type: string, format: date-time }
        stages:
          type: array
          items: { $ref: '#/components/schemas/StageDora' }
        units: { $ref: '#/components/schemas/DoraUnits' }

    DoraUnits:
      type: object
      description: >-
        The unit in which to show each measure, the same for every stage and app, so that they can be compared.
        The figures themselves are always per day and in seconds. A month has 30 days.
      required: [frequency, leadTime, recoveryTime]
      properties:
        frequency: { type: string, enum: [day, week, month] }
        leadTime: { type: string, enum: [second, minute, hour, day] }
        recoveryTime: { type: string, enum: [second, minute, hour, day] }

    AppDora:
      type: object
      description: One app's own measures in a stage.
      required: [app, deployments, failures, deploymentsPerDay]
      properties:
        app: { type: string }
        entityRef: { type: string }
        deployments: { type: integer }
        failures: { type: integer }
        deploymentsPerDay: { type: number }
        leadTimeSeconds: { type: number }
        changeFailureRate: { type: number }
        recoveryTimeSeconds: { type: number }

    StageDora:
      type: object
      description: A measure with nothing to compute it from is absent.
      required: [name, deployments, failures, deploymentsPerDay, days]
      properties:
        name: { type: string }
        deployments:
          type: integer
          description: Changes that reached the stage, failed ones included.
        failures: { type: integer }
        deploymentsPerDay: { type: number, description: Successful ones. }
        leadTimeSeconds: { type: number, description: The median. }
        changeFailureRate: { type: number, description: From 0 to 1. }
        recoveryTimeSeconds: { type: number, description: The median. }
        causes:
          type: object
          description: Only across apps. For each measure, up to 10 apps that weigh most in it, heaviest first.
          required: [frequency, leadTime, failures, recoveryTime]
          properties:
            frequency:
              type: array
              description: The most successful deployments per day.
              items: { $ref: '#/components/schemas/AppDora' }
            leadTime:
              type: array
              description: The longest lead times.
              items: { $ref: '#/components/schemas/AppDora' }
            failures:
              type: array
              description: The most failures.
              items: { $ref: '#/components/schemas/AppDora' }
            recoveryTime:
              type: array
              description: The longest times to recover.
              items: { $ref: '#/components/schemas/AppDora' }
        days:
          type: array
          description: The days, in UTC, that had a deployment. Oldest first.
          items:
            type: object
            required: [date, deployments, failures]
            properties:
              date: { type: string, format: date }
              deployments: { type: integer }
              failures: { type: integer }

    CheckLogs:
      type: object
      required: [attempts]
      properties:
        attempts:
          type: array
          items:
            type: object
            required: [attempt, text]
            properties:
              attempt: { type: integer }
              text: { type: string }

    Lineage:
      type: object
      required: [rollouts]
      properties:
        rollouts:
          type: array
          description: The rollout asked for, then those it was promoted from, nearest first.
          items: { $ref: '#/components/schemas/RolloutTrace' }

    RolloutTrace:
      type: object
      required: [id, stage, traits, release, state, traceId, spans]
      properties:
        id: { type: string }
        stage: { type: string }
        traits:
          description: Those of the driver that the rollout ran with.
          allOf: [{ $ref: '#/components/schemas/DriverTraits' }]
        release: { type: integer }
        state: { $ref: '#/components/schemas/RolloutState' }
        traceId: { type: string }
        traceUrl: { type: string }
        promotedBy: { type: string }
        decision: { $ref: '#/components/schemas/Decision' }
        releasedAt: { type: string, format: date-time }
        commit: { type: string }
        spans:
          type: array
          description: The root first, and each span before its children.
          items: { $ref: '#/components/schemas/Span' }

    Span:
      type: object
      required:
        [spanId, parentSpanId, name, startTime, status, attributes, links]
      properties:
        spanId: { type: string }
        parentSpanId: { type: [string, 'null'], description: Null on the root. }
        name: { type: string }
        title: { type: string, description: "On a delivery's span, its title." }
        awaitsPerson:
          type: boolean
          description: True on the span of a delivery that waits for a person. Absent otherwise.
        startTime: { type: string, format: date-time }
        endTime:
          {
            type: string,
            format: date-time,
            description: Absent while it runs.,
          }
        status: { type: string, enum: [unset, ok, error] }
        statusMessage: { type: string }
        attributes: { $ref: '#/components/schemas/Attributes' }
        links:
          type: array
          items: { $ref: '#/components/schemas/SpanLink' }

    SpanLink:
      type: object
      required: [traceId, spanId, kind]
      properties:
        traceId: { type: string }
        spanId: { type: string }
        traceState: { type: string }
        traceUrl:
          type: string
          description: Of a CI run's or a context's trace, in the tracing backend.
        traceFlags:
          type: integer
          description: W3C's flags. Absent if they are 1, sampled.
        kind:
          type: string
          description: >-
            promotion: the rollout that this one was promoted from, or that had the same versions upstream. ci: a
            release request's or a discovered workload's traceparent. context: one of the context's traceLinks.
          enum: [promotion, ci, context]

    AppPage:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items: { $ref: '#/components/schemas/AppSummary' }
        total: { type: integer, description: On all pages together. }
        nextCursor: { type: string }

    StageEventPage:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items: { $ref: '#/components/schemas/StageEvent' }
        nextCursor: { type: string }

    LoopHealth:
      type: object
      required: [status, loop, problems]
      properties:
        status: { type: string, enum: [ok, degraded, stalled] }
        loop:
          type: boolean
          description: False on a replica that only serves the API.
        problems: { type: array, items: { type: string } }

    DoctorReport:
      type: object
      required: [version, findings]
      properties:
        version: { type: string, description: The backend plugin's. }
        findings:
          type: array
          items: { $ref: '#/components/schemas/DoctorFinding' }

    DoctorFinding:
      type: object
      required: [area, status, message]
      properties:
        area:
          type: string
          enum: [config, clusters, rights, sources, registries, collector]
        status: { type: string, enum: [ok, warning, error] }
        message: { type: string }
        fix: { type: string }
        missing:
          type: object
          description: The right that a cluster refuses.
          required: [cluster, verbs, group, resource]
          properties:
            cluster: { type: string }
            verbs: { type: array, items: { type: string } }
            group: { type: string }
            resource: { type: string }
            name: { type: string }
            namespaces:
              type: array
              description: Absent if the right is needed across the cluster.
              items: { type: string }

    AppSummary:
      type: object
      required: [app]
      properties:
        app: { type: string }
        entityRef: { type: string }
        entityMissing:
          type: boolean
          description: The entity has left the catalog, so link to the app under the fleet page. Absent unless it has.
        owner: { type: string, description: An entity ref. }
        discovered:
          type: boolean
          description: Something else deploys it, in at least one stage.
        stages:
          type: array
          description: The stages that have had a rollout, each with its newest. They are in the pipeline's order, and removed ones come last.
          items:
            type: object
            required: [name, release, state]
            properties:
              name: { type: string }
              release: { type: integer }
              state: { $ref: '#/components/schemas/RolloutState' }
              rollout: { type: string, description: Its id. }
              reason: { type: string }
              time:
                type: string
                format: date-time
                description: When it ended or, until then, started.
              rollback: { type: boolean, description: Absent unless it is one. }
              health: { $ref: '#/components/schemas/Health' }
              runningRelease:
                type: integer
                description: The release that all its workloads run. Absent if they are mixed, or run none.
              runsNothing:
                type: boolean
                description: The cluster was read, and has none of its workloads. Absent unless so.
              rejected:
                type: boolean
                description: The release that it runs has been rejected. Absent unless so.
              paused: { type: boolean, description: Absent unless it is. }
              removed:
                type: boolean
                description: It is no longer in the app's pipeline. Absent unless so.
              leftBehind:
                type: boolean
                description: It has moved or left the pipeline, and workloads still run where it was. Absent unless so.
        waiting:
          type: array
          description: The newest release in each stage's line. Absent if none waits.
          items:
            type: object
            required: [stage, release, waitingFor]
            properties:
              stage: { type: string }
              release: { type: integer }
              waitingFor:
                type: array
                items: { $ref: '#/components/schemas/WaitKind' }
        waitsForCi:
          type: boolean
          description: Its files are valid, and wait for CI to release a first image. Absent unless they do.
        pausedWithoutRollout:
          type: array
          description: The paused stages that have had no rollout, and so are not in "stages". Absent if there are none.
          items: { type: string }
        hasSourceErrors: { type: boolean, description: Absent unless it has. }
        cannotFollow:
          type: boolean
          description: An error keeps new tags of an image or chart that it follows from being released. Absent unless so.

    FleetState:
      type: string
      description: >-
        failed: a stage's newest rollout failed or was aborted, or the source has errors. rolling: one is unfinished, or pods are starting.
        degraded, unreachable: a stage's health is that. waiting: a release waits for a policy, or the app waits for CI.
        rejected: a stage runs a rejected release. paused: a stage is paused. left-behind: workloads still run where a stage used to be.
        settled: none of these.
      enum:
        [
          failed,
          degraded,
          unreachable,
          rejected,
          rolling,
          waiting,
          paused,
          left-behind,
          settled,
        ]

    Fleet:
      type: object
      required: [apps, withoutEntity, states, owners, stages]
      properties:
        apps: { type: integer }
        withoutEntity: { type: integer }
        states:
          type: array
          description: An app can be in several.
          items:
            type: object
            required: [state, apps]
            properties:
              state: { $ref: '#/components/schemas/FleetState' }
              apps: { type: integer }
        owners:
          type: array
          description: All of them, whichever was asked for.
          items:
            type: object
            required: [owner, apps]
            properties:
              owner: { type: string }
              apps: { type: integer }
        stages:
          type: array
          description: The stages that the apps are in or wait for, earlier ones first.
          items:
            type: object
            required: [name, apps]
            properties:
              name: { type: string }
              apps: { type: integer }

    ApprovalList:
      type: object
      required: [items, total]
      properties:
        items:
          type: array
          items: { $ref: '#/components/schemas/AwaitedApproval' }
        total: { type: integer }

    AwaitedApproval:
      type: object
      required: [app, stage, pending, groups, count]
      properties:
        app: { type: string }
        entityRef: { type: string }
        entityMissing:
          type: boolean
          description: The entity has left the catalog, so link to the app under the fleet page. Absent unless it has.
        stage: { type: string }
        paused:
          type: boolean
          description: The stage is paused, so an approved release waits until it is resumed. Absent unless so.
        pending: { $ref: '#/components/schemas/PendingPromotion' }
        groups: { type: array, items: { type: string } }
        count: { type: integer, description: How many it takes in all. }
        obstacle:
          type: string
          description: Why the caller cannot approve it. Absent if the caller can.

    HealthState:
      type: string
      description: 'unknown: there is nothing to look at, or no right to.'
      enum: [healthy, progressing, degraded, unreachable, unknown]

    Health:
      type: object
      description: How a stage is doing, whichever release it runs.
      required: [state, reason]
      properties:
        state: { $ref: '#/components/schemas/HealthState' }
        reason: { type: string }
        since:
          type: string
          format: date-time
          description: When it was first seen in this state.
        seenAt:
          type: string
          format: date-time
          description: Present if the cluster cannot be read now. What is shown as running is then old, and was seen at this time.

    RunningWorkload:
      type: object
      required: [workload, images, ready, desired, state, reason]
      properties:
        workload: { type: string }
        images:
          type: array
          description: >-
            Those of its pods, the most ready pods first, then its template's if no pod has that. Sidecars are left out.
            Empty if the workload is not in the cluster.
          items: { type: string }
        ready: { type: integer, description: Pods. }
        desired: { type: integer, description: Pods. }
        schedule:
          type: string
          description: Present for a CronJob, whose pods are not counted. Its cron expression, or `suspended`.
        job:
          type: string
          description: Present for a Job, whose pods are not counted. `running`, `completed`, `failed` or `suspended`.
        containers:
          type: array
          description: For a workload of Manifests, its containers other than the one that "images" is about. Absent if it has none.
          items: { $ref: '#/components/schemas/RunningContainer' }
        autoscaler:
          type: string
          description: Someone else's autoscaler that sets the count in place of the spec's replicas, such as `ScaledObject api`.
        release:
          type: integer
          description: The release whose workload this is. Absent if it is none's, as with an image set by hand, or if its pods are mixed.
        wantedImage:
          type: string
          description: The image that the stage's newest rollout has for it. Present only if that is not all that runs.
        state: { $ref: '#/components/schemas/HealthState' }
        reason: { type: string }
        edits:
          type: array
          description: A sentence for each edit to the live object that no release made. Absent if there are none.
          items: { type: string }

    RunningContainer:
      type: object
      required: [name, images]
      properties:
        name: { type: string }
        images:
          type: array
          description: Those of its pods, or its template's if no pod has started.
          items: { type: string }
        wantedImage:
          type: string
          description: The image that the stage's newest rollout has for it. Present only if that is not all that runs.

    LeftBehind:
      type: object
      required: [stage, cluster, namespace, running]
      properties:
        stage: { type: string }
        cluster: { type: string }
        namespace: { type: string }
        running:
          type: array
          items: { $ref: '#/components/schemas/RunningWorkload' }
        remains:
          type: array
          description: Once its workloads are gone, the Services, Ingresses and HTTPRoutes that are left, such as `Service api`.
          items: { type: string }
        command:
          type: string
          description: The command that the advice ends with. Absent if it has none.
        advice:
          {
            type: string,
            description: 'Why they are left, and how to remove them.',
          }

    AppHealth:
      type: object
      required: [stages]
      properties:
        stages:
          type: array
          description: The stages that have had a rollout.
          items: { $ref: '#/components/schemas/StageHealth' }

    StageHealth:
      type: object
      required: [name, state, reason, workloads]
      properties:
        name: { type: string }
        state: { $ref: '#/components/schemas/HealthState' }
        reason: { type: string }
        workloads:
          type: array
          items:
            type: object
            required: [name, state, reason, available, wanted]
            properties:
              name: { type: string }
              state: { $ref: '#/components/schemas/HealthState' }
              reason: { type: string }
              available: { type: integer }
              wanted: { type: integer }

    ReleasePage:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            type: object
            required: [release, rollouts]
            properties:
              release: { $ref: '#/components/schemas/Release' }
              rollouts:
                type: array
                description: Oldest first. At most its newest 50.
                items: { $ref: '#/components/schemas/Rollout' }
              verdicts:
                type: array
                description: Its rejections and reinstatements, oldest first. At most the newest 50. Absent if there are none.
                items: { $ref: '#/components/schemas/ReleaseVerdict' }
        nextCursor: { type: string }

    Pause:
      type: object
      required: [by, source, since]
      properties:
        by:
          type: string
          description: The user or service that asked, or the annotated object.
        source: { type: string, enum: [request, annotation] }
        reason: { type: string }
        since: { type: string, format: date-time }

    StageObjects:
      type: object
      required: [cluster, namespace, objects]
      properties:
        cluster: { type: string }
        namespace: { type: string }
        objects:
          type: array
          description: Those in trouble first, then workloads, then by kind and name.
          items: { $ref: '#/components/schemas/StageObject' }

    StageObject:
      type: object
      required: [kind, name, state, reason]
      properties:
        kind: { type: string }
        group:
          type: string
          description: Its API group. Absent for the core group.
        name: { type: string }
        workload:
          type: string
          description: The workload that it runs or belongs to. Absent for the other objects of Manifests.
        kept:
          type: boolean
          description: No release has it any longer, and it was left in the cluster to keep its data. Absent otherwise.
        state: { $ref: '#/components/schemas/HealthState' }
        reason: { type: string }

    StageEdits:
      type: object
      required: [summary, edits]
      properties:
        summary:
          type: string
          description: What a resume would do, in a sentence or two. Show it even if there are no edits.
        edits:
          type: array
          items: { $ref: '#/components/schemas/StageEdit' }

    StageEdit:
      type: object
      required: [workload, message, undone]
      properties:
        workload: { type: string }
        message:
          type: string
          description: What was changed, such as "Deployment api was changed in spec.replicas".
        undone: { type: boolean, description: Whether a resume undoes it. }
        reason:
          { type: string, description: Why it stays. Absent if it is undone. }

    PodLogs:
      type: object
      required: [containers, cursor]
      properties:
        containers:
          type: array
          description: >-
            By workload and pod. A container that has crashed is listed twice: first its previous run, then its
            current one. With a cursor, containers with no new lines are listed too.
          items: { $ref: '#/components/schemas/ContainerLog' }
        omitted:
          type: integer
          description: How many containers were left out; name a workload or a pod to see them. Absent if none was.
        cursor: { type: string }

    ContainerLog:
      type: object
      required: [workload, pod, container, run, state, lines]
      properties:
        workload: { type: string }
        pod: { type: string }
        container: { type: string }
        run:
          type: integer
          description: Counted from 0, and raised by each restart. Pod, container and run identify a log from one reply to the next.
        previous:
          type: boolean
          description: True if this run has ended and another has taken its place, or is about to. Absent otherwise.
        state:
          type: string
          description: Such as Running, ContainerCreating, CrashLoopBackOff or "Exited with 137 (OOMKilled)".
        lines:
          type: array
          description: Oldest first. Colour codes are removed, and other control characters are escaped.
          items:
            type: object
            required: [text]
            properties:
              time: { type: string, format: date-time }
              text: { type: string }
        skipped:
          type: boolean
          description: True if lines before these were left out to keep within the limits. Absent otherwise.
        error:
          type: string
          description: Why the log could not be read. Absent if it could.

    PauseRequest:
      type: object
      additionalProperties: false
      properties:
        reason: { $ref: '#/components/schemas/Reason' }

    StageEvent:
      type: object
      required: [id, stage, time, kind, message]
      properties:
        id: { type: string }
        stage: { type: string }
        time: { type: string, format: date-time }
        kind:
          type: string
          enum:
            - repaired
            - not-repaired
            - paused
            - resumed
            - requested
            - approved
            - withdrawn
            - removal-confirmed
            - pipeline-changed
            - given
        message: { type: string }

    Removal:
      type: object
      required: [stage, reason]
      properties:
        stage: { type: string }
        reason: { type: string, description: What it waits for. }

    DecommissionRequest:
      type: object
      additionalProperties: false
      properties:
        reason: { $ref: '#/components/schemas/Reason' }
        skipHooks:
          type: boolean
          description: Do not run the charts' delete hooks, and stop any that runs.
        keepObjects:
          type: boolean
          description: Leave the deployed objects as they are, for another deployer to take over. No delete hook runs.

    DecommissionResult:
      type: object
      required: [stages]
      properties:
        stages: { type: array, items: { type: string } }
        kept:
          type: array
          description: What stays in the cluster, since it may hold data. Absent if nothing does.
          items:
            type: object
            required: [stage, cluster, namespace, object]
            properties:
              stage: { type: string }
              cluster: { type: string }
              namespace: { type: string }
              object:
                {
                  type: string,
                  description: Such as PersistentVolumeClaim data.,
                }

    Adoption:
      type: object
      required: [release, cluster, namespace, objects]
      properties:
        release: { type: integer }
        cluster: { type: string }
        namespace: { type: string }
        unconsentedNamespace:
          type: object
          description: >-
            Present if the namespace has yet to consent to the stage. Nothing in it was read then,
            so no object has a uid.
          required: [uid]
          properties:
            uid: { type: string }
        provisional:
          type: boolean
          description: >-
            Some objects of Manifests have yet to consent, so none was read: `lookup` has found nothing, generated values are
            hidden, and no hidden value was compared. Absent unless so.
        charts:
          type: array
          description: The stage's Helm charts. Absent if it has no Manifests.
          items:
            type: object
            required: [name, releaseName]
            properties:
              name: { type: string, description: Of its Manifests. }
              releaseName: { type: string }
              values:
                type: array
                description: The paths of the values that the source sets, such as `image.tag`.
                items: { type: string }
        objects:
          type: array
          items:
            type: object
            required: [manifest, owned]
            properties:
              manifest:
                type: object
                description: >-
                  As rendered, with no stamps. A Secret's value, and each copy or checksum of one, is `(hidden)`, or
                  `(hidden, changed)` if the object that has this name now is known to have another.
                additionalProperties: true
              manifests:
                type: string
                description: The Manifests that renders it. Absent for an object of a spec.
              hook:
                type: boolean
                description: It is a hook, and `manifest` only names it.
              uid:
                type: string
                description: Of the object that has this name now. Absent if there is none.
              owned: { type: boolean, description: The stage already has it. }
              autoscaler:
                type: string
                description: Someone else's, such as `ScaledObject api`, to which the replica count is left.

    Diagnosis:
      type: object
      description: What the cluster said when the workload failed.
      required: [pods, events, hasLogs]
      properties:
        pods:
          type: array
          description: The first few of the new revision.
          items:
            type: object
            required: [name, phase, containers]
            properties:
              name: { type: string }
              phase: { type: string }
              containers:
                type: array
                items:
                  type: object
                  required: [name, ready, restarts, state]
                  properties:
                    name: { type: string }
                    ready: { type: boolean }
                    restarts: { type: integer }
                    state:
                      {
                        type: string,
                        description: 'Such as Running or CrashLoopBackOff.',
                      }
                    lastExit:
                      {
                        type: string,
                        description: 'Such as "137 (OOMKilled)".',
                      }
        events:
          type: array
          description: Warnings, newest first.
          items:
            type: object
            required: [object, reason, message, count]
            properties:
              object: { type: string, description: 'Kind/name.' }
              reason: { type: string }
              message: { type: string }
              count: { type: integer }
        hasLogs: { type: boolean }

    WorkloadLogs:
      type: object
      properties:
        text: { type: string }
