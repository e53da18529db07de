openapi: 3.1.0
info:
  title: Seawall
  version: 0.2.0
  summary: A resilience gateway for LLM traffic.
  description: >-
    The /v1 paths take the bodies of OpenAI's and Anthropic's APIs, with a route's name in `model`.
    Only their main fields are listed here, and others are accepted. OpenAI's also work without /v1, and
    under /openai, /openai/v1 and /openai/deployments/{route}.
  license: { name: MIT, identifier: MIT }
servers:
  - { url: 'http://127.0.0.1:8080', description: The API port }
security: [{ bearer: [] }, { apiKey: [] }, { googleKey: [] }, {}]

paths:
  /api/chat:
    post:
      operationId: chat
      summary: Answer a message, with memory, templates and tools
      parameters: &callParameters
        - $ref: '#/components/parameters/UserId'
        - $ref: '#/components/parameters/UserTier'
        - $ref: '#/components/parameters/TenantId'
        - $ref: '#/components/parameters/Prefer'
        - $ref: '#/components/parameters/Timeout'
        - $ref: '#/components/parameters/Session'
        - $ref: '#/components/parameters/Tags'
        - $ref: '#/components/parameters/RequestId'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/SimpleRequest' }
            example: { message: Hello, sessionId: s1 }
      responses:
        '200':
          description: The answer. A stream has events with a `delta`, then a `done` event with this body, or an `error` event.
          headers: &answerHeaders
            x-request-id: { schema: { type: string } }
            x-seawall-model:
              {
                schema: { type: string },
                description: The config's name for the model that answered,
              }
            x-seawall-attempts: { schema: { type: integer }, description: Calls made to providers }
            x-seawall-fallback-reason: { schema: { $ref: '#/components/schemas/Reason' } }
            x-seawall-degraded: { schema: { enum: [static, stale, no_memory] } }
            x-seawall-dropped:
              { schema: { type: string }, description: What the model does not take }
            x-seawall-max-tokens:
              { schema: { type: integer }, description: 'The token cap, where a limit lowered it' }
            x-seawall-cache: { schema: { enum: [hit, miss, stale] } }
            x-seawall-cost: { schema: { type: number }, description: US dollars; not on streams }
            x-ratelimit-limit-requests: { schema: { type: integer } }
            x-ratelimit-remaining-requests: { schema: { type: integer } }
            x-ratelimit-reset-requests: { schema: { type: string } }
            x-ratelimit-limit-tokens: { schema: { type: integer } }
            x-ratelimit-remaining-tokens: { schema: { type: integer } }
            x-ratelimit-reset-tokens: { schema: { type: string } }
          content:
            application/json: { schema: { $ref: '#/components/schemas/SimpleAnswer' } }
            text/event-stream: { schema: { type: string } }
        default: { $ref: '#/components/responses/SimpleError' }
  /api/sessions/{id}:
    get:
      operationId: readSession
      summary: Read one of the caller's sessions
      parameters: &sessionParameters
        - { name: id, in: path, required: true, schema: { type: string, maxLength: 256 } }
        - { name: route, in: query, schema: { type: string }, description: Look only on this route }
        - $ref: '#/components/parameters/UserId'
      responses:
        '200':
          description: The messages that the next turn would be given
          content:
            application/json: { schema: { $ref: '#/components/schemas/Session' } }
        default: { $ref: '#/components/responses/SimpleError' }
    delete:
      operationId: deleteSession
      summary: Delete one of the caller's sessions
      parameters: *sessionParameters
      responses:
        '204': { description: Deleted }
        default: { $ref: '#/components/responses/SimpleError' }
  /api/me:
    get:
      operationId: me
      summary: The caller's own routes, limits and budgets
      parameters:
        - $ref: '#/components/parameters/UserId'
        - $ref: '#/components/parameters/UserTier'
        - $ref: '#/components/parameters/TenantId'
      responses:
        '200':
          description: What is used, and when it resets
          content:
            application/json: { schema: { $ref: '#/components/schemas/Me' } }
        default: { $ref: '#/components/responses/SimpleError' }
  /v1/chat/completions:
    post:
      operationId: createChatCompletion
      summary: OpenAI's Chat Completions
      parameters: *callParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/MessagesRequest' }
            example: { model: default, messages: [{ role: user, content: Hello }] }
      responses: &openaiResponses
        '200': &vendorAnswer
          description: The answer, as the vendor's API gives it
          headers: *answerHeaders
          content:
            application/json: { schema: { $ref: '#/components/schemas/VendorObject' } }
            text/event-stream: { schema: { type: string } }
        default: { $ref: '#/components/responses/VendorError' }
  /v1/responses:
    post:
      operationId: createResponse
      summary: OpenAI's Responses
      parameters: *callParameters
      requestBody: &inputBody
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/InputRequest' }
            example: { model: default, input: Hello }
      responses: *openaiResponses
  /v1/responses/compact:
    post:
      operationId: compactResponse
      summary: OpenAI's compaction; another vendor writes a summary
      parameters: *callParameters
      requestBody: *inputBody
      responses: *openaiResponses
  /v1/responses/{id}:
    get:
      operationId: readResponse
      summary: Read one of the caller's stored responses
      parameters: &responseParameters
        - { name: id, in: path, required: true, schema: { type: string } }
        - $ref: '#/components/parameters/UserId'
      responses: &storedResponses
        '200': { $ref: '#/components/responses/VendorObject' }
        default: { $ref: '#/components/responses/VendorError' }
    delete:
      operationId: deleteResponse
      summary: Delete one of the caller's stored responses
      parameters: *responseParameters
      responses: *storedResponses
  /v1/embeddings:
    post:
      operationId: createEmbedding
      summary: OpenAI's Embeddings, as floats or base64
      parameters: *callParameters
      requestBody: *inputBody
      responses: *openaiResponses
  /v1/audio/transcriptions:
    post:
      operationId: createTranscription
      summary: OpenAI's transcription; subtitles and `text` come as plain text
      parameters: *callParameters
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: { $ref: '#/components/schemas/VendorObject' }
            example: { model: default, file: talk.mp3 }
      responses: *openaiResponses
  /v1/audio/speech:
    post:
      operationId: createSpeech
      summary: OpenAI's speech, sent on as it comes
      parameters: *callParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/VendorObject' }
            example: { model: default, input: Hello, voice: alloy }
      responses:
        '200':
          description: The audio, or events for `stream_format`
          headers: *answerHeaders
          content: { audio/*: {}, text/event-stream: { schema: { type: string } } }
        default: { $ref: '#/components/responses/VendorError' }
  /v1/images/generations:
    post:
      operationId: createImage
      summary: OpenAI's image generation
      parameters: *callParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/VendorObject' }
            example: { model: default, prompt: A harbour }
      responses: *openaiResponses
  /v1/images/edits:
    post:
      operationId: editImage
      summary: OpenAI's image edits, also as a multipart form
      parameters: *callParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/VendorObject' }
            example:
              {
                model: default,
                prompt: At night,
                images: [{ image_url: 'https://example.com/a.png' }],
              }
      responses: *openaiResponses
  /v1/moderations:
    post:
      operationId: createModeration
      summary: OpenAI's moderation
      parameters: *callParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/VendorObject' }
            example: { model: default, input: Hello }
      responses: *openaiResponses
  /v1/rerank:
    post:
      operationId: rerank
      summary: Cohere's rerank
      parameters: *callParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/VendorObject' }
            example: { model: default, query: tide, documents: [High tide, Low hills] }
      responses: *openaiResponses
  /v1/completions:
    post:
      operationId: createCompletion
      summary: OpenAI's legacy completions
      parameters: *callParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/VendorObject' }
            example: { model: default, prompt: Once }
      responses: *openaiResponses
  /v1beta/models/{route}:generateContent:
    post:
      operationId: generateContent
      summary: Gemini's generateContent
      parameters:
        &routeParameter [{ name: route, in: path, required: true, schema: { type: string } }]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/VendorObject' }
            example: { contents: [{ parts: [{ text: Hello }] }] }
      responses: *openaiResponses
  /v1beta/models/{route}:streamGenerateContent:
    post:
      operationId: streamGenerateContent
      summary: Gemini's streamGenerateContent
      parameters:
        [
          { name: route, in: path, required: true, schema: { type: string } },
          { name: alt, in: query, required: true, schema: { const: sse } },
        ]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/VendorObject' }
            example: { contents: [{ parts: [{ text: Hello }] }] }
      responses: *openaiResponses
  /v1beta/models/{route}:countTokens:
    post:
      operationId: countContentTokens
      summary: Gemini's token count
      parameters: *routeParameter
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/VendorObject' }
            example: { contents: [{ parts: [{ text: Hello }] }] }
      responses: *openaiResponses
  /v1/messages:
    post:
      operationId: createMessage
      summary: Anthropic's Messages
      parameters: *callParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/MessagesRequest', required: [max_tokens] }
            example: { model: default, max_tokens: 64, messages: [{ role: user, content: Hello }] }
      responses:
        '200': *vendorAnswer
        default: { $ref: '#/components/responses/VendorError' }
  /v1/messages/count_tokens:
    post:
      operationId: countTokens
      summary: Anthropic's token count; an estimate where no Anthropic model answers
      parameters: *callParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/MessagesRequest' }
            example: { model: default, messages: [{ role: user, content: Hello }] }
      responses:
        '200': { $ref: '#/components/responses/VendorObject' }
        default: { $ref: '#/components/responses/VendorError' }
  /v1/models:
    get:
      operationId: listModels
      summary: The caller's routes; in Anthropic's or Gemini's shape for their clients
      responses:
        '200': { $ref: '#/components/responses/VendorObject' }
        default: { $ref: '#/components/responses/VendorError' }
  /v1/models/{route}:
    get:
      operationId: readModel
      summary: One of the caller's routes
      parameters: [{ name: route, in: path, required: true, schema: { type: string } }]
      responses:
        '200': { $ref: '#/components/responses/VendorObject' }
        default: { $ref: '#/components/responses/VendorError' }
  /health/live:
    get:
      operationId: live
      summary: Liveness
      security: []
      responses:
        '200': { description: The process answers }
  /health/ready:
    get:
      operationId: ready
      summary: Readiness
      security: []
      responses:
        '200': { description: Ready }
        '503': { description: Draining }

  /health:
    servers: &opsPort
      - { url: 'http://127.0.0.1:9464', description: The ops port }
    get:
      operationId: health
      summary: The config, Redis and each model's breaker
      security: []
      responses:
        '200': { description: A Terminus report with the status `ok` or `degraded` }
        '503': { description: 'Redis is down, and the config says `whenDown: reject`' }
  /metrics:
    servers: *opsPort
    get:
      operationId: metrics
      summary: Prometheus metrics
      security: []
      responses:
        '200': { description: The text format }
  /admin/breakers:
    servers: *opsPort
    get:
      operationId: listBreakers
      summary: Each model's breaker
      security: &admin [{ adminKey: [] }]
      responses:
        '200':
          description: The fleet's breakers
          content:
            application/json: { schema: { $ref: '#/components/schemas/Breakers' } }
  /admin/breakers/{model}/open:
    servers: *opsPort
    post:
      operationId: openBreaker
      summary: Take a model out of service for the fleet, until it is reset
      security: *admin
      parameters:
        &modelParameter [{ name: model, in: path, required: true, schema: { type: string } }]
      responses: &breakerResponses
        '200':
          description: The breaker afterwards
          content:
            application/json: { schema: { $ref: '#/components/schemas/Breaker' } }
        '404': { description: The config has no such model }
        '503': { description: Redis did not answer }
  /admin/breakers/{model}/reset:
    servers: *opsPort
    post:
      operationId: resetBreaker
      summary: Close a breaker and end any rest, for the fleet
      security: *admin
      parameters: *modelParameter
      responses: *breakerResponses
  /admin/usage:
    servers: *opsPort
    get:
      operationId: usage
      summary: Tokens and spend, for any dates and groups
      security: *admin
      parameters:
        - { name: from, in: query, schema: { type: string }, description: 'A UTC date or month' }
        - { name: to, in: query, schema: { type: string }, description: 'The same, included' }
        - {
            name: days,
            in: query,
            schema: { type: integer, minimum: 1, maximum: 400, default: 31 },
          }
        - {
            name: groupBy,
            in: query,
            schema: { type: string, default: 'day,model,key,tenant' },
            description: 'Any of these, user and tag',
          }
        - { name: format, in: query, schema: { enum: [json, csv] } }
        - { name: model, in: query, schema: { type: string } }
        - { name: key, in: query, schema: { type: string } }
        - { name: tenant, in: query, schema: { type: string } }
        - { name: user, in: query, schema: { type: string } }
        - { name: tag, in: query, schema: { type: string } }
      responses:
        '200':
          description: The fleet's usage
          content:
            application/json: { schema: { $ref: '#/components/schemas/Usage' } }
            text/csv: { schema: { type: string } }
        default: { $ref: '#/components/responses/AdminError' }
  /admin/keys:
    servers: *opsPort
    post:
      operationId: createKey
      summary: Make a key
      security: *admin
      requestBody:
        content:
          application/json:
            schema: { $ref: '#/components/schemas/KeySettings', required: [name] }
            example:
              { name: search, routes: [gpt], limits: { spend: 20/day }, expiresAt: '2999-01-01' }
      responses:
        '201':
          description: The key, whose value is shown this once
          content:
            application/json: { schema: { $ref: '#/components/schemas/NewKey' } }
        default: { $ref: '#/components/responses/AdminError' }
    get:
      operationId: listKeys
      summary: The stored keys and the file's, by name
      security: *admin
      parameters: &pageParameters
        - {
            name: after,
            in: query,
            schema: { type: string },
            description: 'The `next` of the page before',
          }
        - { name: search, in: query, schema: { type: string }, description: 'A part of the name' }
        - {
            name: limit,
            in: query,
            schema: { type: integer, minimum: 1, maximum: 1000, default: 1000 },
          }
      responses:
        '200':
          description: One page
          content:
            application/json: { schema: { $ref: '#/components/schemas/Keys' } }
        default: { $ref: '#/components/responses/AdminError' }
  /admin/keys/{name}/rotate:
    servers: *opsPort
    post:
      operationId: rotateKey
      summary: Give a stored key a new value
      security: *admin
      parameters:
        &nameParameter [{ name: name, in: path, required: true, schema: { type: string } }]
      requestBody:
        content:
          application/json:
            schema: { type: object, properties: { grace: { type: string, default: 0s } } }
            example: { grace: 1h }
      responses:
        '200':
          description: The key, with its new value
          content:
            application/json: { schema: { $ref: '#/components/schemas/NewKey' } }
        default: { $ref: '#/components/responses/AdminError' }
  /admin/keys/{name}:
    servers: *opsPort
    get:
      operationId: readKey
      summary: One key, without its value
      security: *admin
      parameters: *nameParameter
      responses:
        '200':
          description: The key
          content:
            application/json: { schema: { $ref: '#/components/schemas/Key' } }
        default: { $ref: '#/components/responses/AdminError' }
    patch:
      operationId: changeKey
      summary: Change the settings and limits that are named; null removes one
      security: *admin
      parameters: *nameParameter
      requestBody:
        content:
          application/json:
            schema: { $ref: '#/components/schemas/KeySettings' }
            example: { limits: { requests: 50/min } }
      responses:
        '200':
          description: The key afterwards
          content:
            application/json: { schema: { $ref: '#/components/schemas/Key' } }
        default: { $ref: '#/components/responses/AdminError' }
    delete:
      operationId: revokeKey
      summary: Revoke a key for the fleet, even one of the file
      security: *admin
      parameters: *nameParameter
      responses:
        '204':
          description: Revoked on every replica
        default: { $ref: '#/components/responses/AdminError' }
  /admin/tenants/{name}:
    servers: *opsPort
    put:
      operationId: setTenant
      summary: Set all of a tenant's limits
      security: *admin
      parameters: *nameParameter
      requestBody:
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Limits' }
            example: { tokens: 2M/min }
      responses:
        '200':
          description: The tenant afterwards
          content:
            application/json: { schema: { $ref: '#/components/schemas/Tenant' } }
        default: { $ref: '#/components/responses/AdminError' }
    get:
      operationId: readTenant
      summary: One tenant
      security: *admin
      parameters: *nameParameter
      responses:
        '200':
          description: The tenant
          content:
            application/json: { schema: { $ref: '#/components/schemas/Tenant' } }
        default: { $ref: '#/components/responses/AdminError' }
    delete:
      operationId: deleteTenant
      summary: Remove a tenant's stored limits
      security: *admin
      parameters: *nameParameter
      responses:
        '204':
          description: Removed. The file's apply again
        default: { $ref: '#/components/responses/AdminError' }
  /admin/tenants:
    servers: *opsPort
    get:
      operationId: listTenants
      summary: The tenants, by name
      security: *admin
      parameters: *pageParameters
      responses:
        '200':
          description: One page
          content:
            application/json: { schema: { $ref: '#/components/schemas/Tenants' } }
        default: { $ref: '#/components/responses/AdminError' }
  /admin/backup:
    servers: *opsPort
    get:
      operationId: exportBackup
      summary: The stored keys as digests, the tenants and the revocations
      security: *admin
      responses:
        '200':
          description: The backup
          content:
            application/json: { schema: { $ref: '#/components/schemas/Backup' } }
        default: { $ref: '#/components/responses/AdminError' }
    post:
      operationId: importBackup
      summary: Take the entries that are newer than the fleet's; up to 1 MB a request
      security: *admin
      requestBody:
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Backup' }
            example:
              {
                format: seawall-keys-v1,
                entries:
                  [
                    {
                      version: 1767225600000,
                      entry: { kind: tenant, name: acme, limits: { requests: 5/s } },
                    },
                  ],
              }
      responses:
        '200':
          description: The counts
          content:
            application/json: { schema: { $ref: '#/components/schemas/Imported' } }
        default: { $ref: '#/components/responses/AdminError' }
  /admin/audit:
    servers: *opsPort
    get:
      operationId: audit
      summary: What was changed through this API or by a reload
      security: *admin
      parameters:
        - {
            name: limit,
            in: query,
            schema: { type: integer, minimum: 1, maximum: 10000, default: 100 },
          }
      responses:
        '200':
          description: The latest first
          content:
            application/json: { schema: { $ref: '#/components/schemas/Audit' } }
        default: { $ref: '#/components/responses/AdminError' }
  /admin/requests:
    servers: *opsPort
    get:
      operationId: listRequests
      summary: The fleet's recent requests
      security: *admin
      parameters:
        - {
            name: limit,
            in: query,
            schema: { type: integer, minimum: 1, maximum: 1000, default: 100 },
          }
        - {
            name: kind,
            in: query,
            schema: { type: string },
            description: 'Any of failed, refused and served',
          }
        - { name: key, in: query, schema: { type: string } }
        - { name: tenant, in: query, schema: { type: string } }
        - { name: user, in: query, schema: { type: string } }
        - { name: route, in: query, schema: { type: string } }
        - { name: model, in: query, schema: { type: string } }
        - { name: outcome, in: query, schema: { type: string } }
        - { name: callerRequestId, in: query, schema: { type: string } }
      responses:
        '200':
          description: The last to end first
          content:
            application/json: { schema: { $ref: '#/components/schemas/Requests' } }
        default: { $ref: '#/components/responses/AdminError' }
  /admin/requests/{id}:
    servers: *opsPort
    get:
      operationId: readRequest
      summary: One request, by our x-request-id or the caller's
      security: *admin
      parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
      responses:
        '200':
          description: Its record
          content:
            application/json: { schema: { $ref: '#/components/schemas/Request' } }
        default: { $ref: '#/components/responses/AdminError' }

webhooks:
  notice:
    post:
      operationId: notice
      summary: Sent to each `notify` address, with the event's own fields beside these
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [text, event, at]
              properties:
                text: { type: string }
                event:
                  {
                    enum: [budget, breaker_opened, breaker_closed, account_refused, config_ignored],
                  }
                at: { type: string }
      responses:
        2XX: { description: 'Taken. A 408, a 429 or a 5xx is retried' }

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer, description: A caller's key or a JWT }
    apiKey: { type: apiKey, in: header, name: x-api-key }
    googleKey: { type: apiKey, in: header, name: x-goog-api-key }
    adminKey: { type: http, scheme: bearer, description: '`auth.adminKey`' }
  parameters:
    UserId:
      {
        name: x-user-id,
        in: header,
        schema: { type: string },
        description: The end user; from a trusted key only,
      }
    UserTier: { name: x-user-tier, in: header, schema: { type: string, default: free } }
    TenantId: { name: x-tenant-id, in: header, schema: { type: string } }
    Prefer:
      {
        name: x-seawall-prefer,
        in: header,
        schema: { type: string },
        description: One of the route's models to try first,
      }
    Timeout: { name: x-seawall-timeout, in: header, schema: { type: string }, example: 5s }
    Session: { name: x-seawall-session, in: header, schema: { type: string, maxLength: 256 } }
    Tags: { name: x-seawall-tags, in: header, schema: { type: string }, example: 'search,beta' }
    RequestId: { name: x-request-id, in: header, schema: { type: string } }
  responses:
    AdminError:
      description: 400 names the mistake, 409 what stands in the way, and 503 is Redis not answering.
      content:
        application/json:
          schema: { type: object, required: [error, message] }
    VendorObject:
      description: As the vendor's API gives it
      content:
        application/json: { schema: { $ref: '#/components/schemas/VendorObject' } }
    VendorError:
      description: An error in the shape of the API that was called. A 429 or 503 has a Retry-After.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: { type: object, required: [type, message] }
    SimpleError:
      description: An error. A 429 or 503 has a Retry-After.
      content:
        application/json:
          schema:
            type: object
            required: [error, code, message]
            properties:
              error: { type: string, examples: [TOO_MANY_REQUESTS, SERVICE_UNAVAILABLE] }
              code: { type: string }
              message: { type: string }
              retryAfter: { type: integer, description: Seconds }
  schemas:
    VendorObject: { type: object }
    MessagesRequest:
      type: object
      required: [model, messages]
      properties:
        model: { type: string, description: A route's name }
        messages: { type: array, minItems: 1, items: { type: object } }
        max_tokens: { type: integer, minimum: 1 }
        stream: { type: boolean }
    InputRequest:
      type: object
      required: [model, input]
      properties:
        model: { type: string, description: A route's name }
        input: { type: [string, array] }
    SimpleRequest:
      type: object
      additionalProperties: false
      oneOf: [{ required: [message] }, { required: [prompt] }]
      properties:
        message: { type: string }
        prompt: { type: string, description: The name of a template }
        variables: { type: object, additionalProperties: { type: [string, number, boolean] } }
        sessionId: { type: string, maxLength: 256 }
        route: { type: string, default: default }
        model: { type: string, description: One of the route's models to try first }
        stream: { type: boolean }
    SimpleAnswer:
      type: object
      additionalProperties: false
      required: [response, remainingRequests, model, degraded, reason, notice, finishReason, usage]
      properties:
        response: { type: string }
        remainingRequests: { type: [integer, 'null'] }
        model: { type: [string, 'null'] }
        degraded: { enum: [null, fallback, stale, static] }
        reason: { oneOf: [{ type: 'null' }, { $ref: '#/components/schemas/Reason' }] }
        notice: { type: [string, 'null'] }
        finishReason: { enum: [stop, length, content_filter, tool_calls] }
        usage:
          type: object
          required:
            [
              inputTokens,
              cachedTokens,
              cacheWriteTokens,
              outputTokens,
              reasoningTokens,
              totalTokens,
            ]
          additionalProperties: { type: integer }
    Reason: { enum: [circuit_open, rate_limited, timeout, api_error, context_length, unsupported] }
    Session:
      type: object
      required: [sessionId, messages]
      properties:
        sessionId: { type: string }
        messages:
          type: array
          items:
            type: object
            required: [role, content]
            properties:
              role: { enum: [user, assistant, tool] }
              content: { type: string }
              toolCalls: { type: array, items: { type: object, required: [id, name, arguments] } }
              toolCallId: { type: string }
    Breakers: { type: array, items: { $ref: '#/components/schemas/Breaker' } }
    Breaker:
      type: object
      additionalProperties: false
      required: [model, state]
      properties:
        model: { type: string }
        state: { enum: [closed, open, half_open, forced_open] }
        failureRate: { type: number }
        slowRate: { type: number }
        goodCalls: { type: integer }
        failedCalls: { type: integer }
        refusedCalls: { type: integer }
        retryAfterMs: { type: integer }
        resting: { type: boolean }
        restCause: { type: string, description: Only while it is resting }
    Usage:
      type: object
      required: [from, to, rows, total, complete]
      properties:
        from: { type: string }
        to: { type: string }
        rows: { type: array, items: { $ref: '#/components/schemas/UsageRow' } }
        total: { $ref: '#/components/schemas/UsageRow' }
        complete: { type: boolean, description: False while Redis does not answer }
    UsageRow:
      type: object
      additionalProperties: false
      required: [requests, inputTokens, cachedTokens, cacheWriteTokens, outputTokens, costUsd]
      properties:
        day: { type: string }
        model: { type: string }
        key: { type: [string, 'null'] }
        tenant: { type: [string, 'null'] }
        user: { type: [string, 'null'] }
        tag: { type: [string, 'null'] }
        requests: { type: integer }
        inputTokens: { type: integer }
        cachedTokens: { type: integer }
        cacheWriteTokens: { type: integer }
        outputTokens: { type: integer }
        costUsd: { type: number }
    Limits:
      type: object
      additionalProperties: false
      properties:
        requests: { type: [string, object, 'null'], examples: [50/min, { rate: 50/s, burst: 200 }] }
        tokens: { type: [string, object, 'null'], examples: [50/min, { rate: 50/s, burst: 200 }] }
        concurrency: { type: [integer, string, 'null'] }
        spend: { type: [string, array, 'null'], examples: [20/day, [20/day, 300/month]] }
        priority: { enum: [low, normal, null] }
        maxWait: { type: [string, 'null'] }
    KeySettings:
      type: object
      properties:
        name: { type: string }
        tenant: { type: [string, 'null'] }
        tier: { type: [string, 'null'] }
        trusted: { type: [boolean, 'null'] }
        routes: { type: [array, 'null'], items: { type: string } }
        limits: { $ref: '#/components/schemas/Limits' }
        expiresAt: { type: [string, 'null'], description: A UTC date or a time with its zone }
    Key:
      type: object
      $ref: '#/components/schemas/KeySettings'
      required: [name, source, status, budgets]
      properties:
        source: { enum: [file, stored] }
        status: { enum: [active, expired, revoked] }
        createdAt: { type: string, format: date-time }
        revokedAt: { type: string, format: date-time }
        formerValueEndsAt: { type: string, format: date-time }
        budgets: { type: array, items: { $ref: '#/components/schemas/Budget' } }
    NewKey:
      type: object
      $ref: '#/components/schemas/Key'
      required: [key]
      properties:
        key: { type: string }
    Keys:
      type: object
      required: [keys, total, next]
      properties:
        keys: { type: array, items: { $ref: '#/components/schemas/Key' } }
        total: { type: integer }
        next: { type: [string, 'null'] }
    Tenant:
      type: object
      required: [name, source, limits, budgets]
      properties:
        name: { type: string }
        source: { enum: [file, stored] }
        limits: { $ref: '#/components/schemas/Limits' }
        budgets: { type: array, items: { $ref: '#/components/schemas/Budget' } }
    Tenants:
      type: object
      required: [tenants, total, next]
      properties:
        tenants: { type: array, items: { $ref: '#/components/schemas/Tenant' } }
        total: { type: integer }
        next: { type: [string, 'null'] }
    Budget:
      type: object
      required: [scope, period, limitUsd, usedUsd, remainingUsd, resetsAt]
      properties:
        scope: { enum: [user, key, tenant] }
        period: { enum: [day, month] }
        limitUsd: { type: number }
        usedUsd: { type: number }
        remainingUsd: { type: number }
        resetsAt: { type: string, format: date-time }
    Limit:
      type: object
      required: [scope, type, limit, used, remaining]
      properties:
        scope: { enum: [user, key, tenant] }
        type: { enum: [requests, tokens, concurrency] }
        limit: { type: integer }
        used: { type: integer }
        remaining: { type: integer }
        perMinute: { type: number }
        resetsAt: { type: string, format: date-time }
    Me:
      type: object
      additionalProperties: false
      required: [key, user, tenant, tier, expiresAt, routes, limits, budgets, complete]
      properties:
        key: { type: [string, 'null'] }
        user: { type: [string, 'null'] }
        tenant: { type: [string, 'null'] }
        tier: { type: [string, 'null'] }
        expiresAt: { type: [string, 'null'] }
        routes: { type: array, items: { type: string } }
        limits: { type: array, items: { $ref: '#/components/schemas/Limit' } }
        budgets: { type: array, items: { $ref: '#/components/schemas/Budget' } }
        complete: { type: boolean, description: False while Redis does not answer }
    Backup:
      type: object
      required: [format, entries]
      properties:
        format: { const: seawall-keys-v1 }
        entries: { type: array, items: { type: object, required: [version, entry] } }
    Imported:
      type: object
      required: [imported, skipped]
      properties:
        imported: { type: integer }
        skipped: { type: integer }
    Audit:
      type: object
      required: [entries, complete]
      properties:
        entries: { type: array, items: { $ref: '#/components/schemas/AuditEntry' } }
        complete: { type: boolean, description: False while Redis does not answer }
    AuditEntry:
      type: object
      additionalProperties: false
      required: [id, at, replica, action]
      properties:
        id: { type: string }
        replica: { type: string }
        action: { type: string }
        name: { type: string }
        from: { type: string }
        at: { type: string, format: date-time }
        changes: { type: object }
    Requests:
      type: object
      required: [requests, complete]
      properties:
        requests: { type: array, items: { $ref: '#/components/schemas/Request' } }
        complete: { type: boolean, description: False while Redis does not answer }
    Request:
      type: object
      required: [id, startedAt, endedAt, replica, api, status, outcome, calls]
      properties:
        id: { type: string }
        callerRequestId: { type: string }
        replica: { type: string }
        api: { type: string }
        route: { type: string }
        key: { type: string }
        tenant: { type: string }
        user: { type: string }
        outcome: { type: string }
        error: { type: string }
        message: { type: string }
        model: { type: string }
        startedAt: { type: string, format: date-time }
        endedAt: { type: string, format: date-time }
        tags: { type: array, items: { type: string } }
        status: { type: integer }
        inputTokens: { type: integer }
        outputTokens: { type: integer }
        firstTokenMs: { type: integer }
        durationMs: { type: integer }
        costUsd: { type: number }
        fallbacks: { type: array, items: { type: object, required: [model, reason] } }
        calls: { type: array, items: { $ref: '#/components/schemas/Call' } }
    Call:
      type: object
      additionalProperties: false
      required: [model, provider, startMs, endMs, result]
      properties:
        model: { type: string }
        provider: { type: string }
        result: { type: string }
        cause: { type: string }
        providerRequestId: { type: string }
        error: { type: string, description: "The provider's words, less secrets and the prompt" }
        startMs: { type: integer }
        firstTokenMs: { type: integer }
        endMs: { type: integer }
        status: { type: integer }
        inputTokens: { type: integer }
        outputTokens: { type: integer }
        costUsd: { type: number }
