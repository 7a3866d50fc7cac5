/* A privacy filter for gaze and head pose, made by gazeleak: {{ chain }}
 * It is C99, allocates nothing, and needs only the maths library (-lm).
 *
 *     gl_filter filter;
 *     gl_init(&filter, key, session, recording, GL_RATE);   // key: 32 secret bytes
 *     gl_sample released = gl_step(&filter, sample);
 *
 * Time is in seconds and must rise. Angles are in degrees, right and up, and NAN where gaze is
 * lost. The head is a quaternion (x, y, z, w) with x right, y up and z forward; NAN or all zeros
 * means that there is none. Do not compile it with -ffast-math, which cannot see a NAN.
 *
 * Whoever has the key can subtract the noise. Give each wearing of the device its own `session`
 * number, and never use one pair of `session` and `recording` twice with one key.
 */
#ifndef GAZELEAK_FILTER_H
#define GAZELEAK_FILTER_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#define GL_RATE {{ rate }} /* the samples a second at which it was tested */
#define GL_SALT {{ salt }}u
#define GL_STAGES {{ stages | length }}
#define GL_RING {{ ring }}
#define GL_PI 3.14159265358979323846
{% for name, value in constants.items() %}
#define GL_{{ name }} {{ value }}
{% endfor %}

enum { GL_NONE, {% for name in kinds %}GL_{{ name | upper }}{{ ", " if not loop.last }}{% endfor %} };

static const struct { int kind; double p[4]; } gl_chain[GL_STAGES] = {
{% for name, numbers in stages %}
    {GL_{{ name | upper }}, {{ "{" }}{{ numbers | join(", ") }}{{ "}}" }},
{% endfor %}
};

typedef struct { double time, yaw, pitch, head[4]; } gl_sample;
typedef struct { int axes; double at[3]; } gl_point; /* it has no axes where it is lost */

typedef struct {
    uint32_t block[16], words[8]; /* the key, a place and a counter; and the draws left from them */
    int left, known;
    int64_t count;
    double seen, lost, begun, due;
    gl_point centre, origin, goal, ring[GL_RING];
} gl_stage;

typedef struct {
    gl_stage stages[2][GL_STAGES]; /* the eye's, and the head's */
    double rate, first, slot, turns[3];
} gl_filter;

#define GL_TURN(x, n) ((x) >> (n) | (x) << (32 - (n)))
#define GL_MIX(a, b, c, d, i) \
    v[a] += v[b] + m[order[r][i]], v[d] = GL_TURN(v[d] ^ v[a], 16), \
    v[c] += v[d], v[b] = GL_TURN(v[b] ^ v[c], 12), \
    v[a] += v[b] + m[order[r][i + 1]], v[d] = GL_TURN(v[d] ^ v[a], 8), \
    v[c] += v[d], v[b] = GL_TURN(v[b] ^ v[c], 7)

/* BLAKE2s (RFC 7693) of exactly one block. */
static inline void gl_hash(const uint32_t m[16], uint32_t out[8]) {
    static const uint32_t start[8] = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                                      0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
    static const uint8_t order[10][16] = {
        {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
        {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
        {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
        {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
        {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
        {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
        {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
        {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
        {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
        {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0}};
    uint32_t v[16];
    for (int i = 0; i < 16; i++) v[i] = start[i % 8];
    v[0] ^= 0x01010020, v[12] ^= 64, v[14] = ~v[14];
    memcpy(out, v, 8 * sizeof *out);
    for (int r = 0; r < 10; r++) {
        GL_MIX(0, 4, 8, 12, 0), GL_MIX(1, 5, 9, 13, 2), GL_MIX(2, 6, 10, 14, 4);
        GL_MIX(3, 7, 11, 15, 6), GL_MIX(0, 5, 10, 15, 8), GL_MIX(1, 6, 11, 12, 10);
        GL_MIX(2, 7, 8, 13, 12), GL_MIX(3, 4, 9, 14, 14);
    }
    for (int i = 0; i < 8; i++) out[i] ^= v[i] ^ v[i + 8];
}

static inline double gl_uniform(gl_stage *s) {
    if (!s->left) {
        gl_hash(s->block, s->words);
        s->left = 8;
        if (!++s->block[14]) s->block[15]++;
    }
    return (s->words[--s->left] + 0.5) / 4294967296.0;
}

/* Each two axes share a move in a random direction: Gaussian, or else planar Laplace. */
static inline gl_point gl_noisy(gl_stage *s, gl_point point, double size, int is_gaussian) {
    for (int i = 0; i < point.axes; i += 2) {
        double draw = gl_uniform(s);
        double length = is_gaussian ? sqrt(-2 * log(draw)) : -log(draw * gl_uniform(s)) / 2;
        double turn = 2 * GL_PI * gl_uniform(s);
        point.at[i] += size * (length * cos(turn));
        if (i + 1 < point.axes) point.at[i + 1] += size * (length * sin(turn));
    }
    return point;
}

static inline double gl_distance(const gl_point *a, const gl_point *b) {
    double sum = 0;
    for (int i = 0; i < a->axes; i++) sum += (a->at[i] - b->at[i]) * (a->at[i] - b->at[i]);
    return sqrt(sum);
}

/* Where a standard saccade has got to. */
static inline gl_point gl_shown(const gl_stage *s, double time) {
    double done = (time - s->begun) / GL_SACCADE, share = done * done * (3 - 2 * done);
    gl_point point = s->goal;
    for (int i = 0; done < 1 && i < point.axes; i++)
        point.at[i] = s->origin.at[i] + share * (s->goal.at[i] - s->origin.at[i]);
    return point;
}

/* p: the zone's radius, the noise, the wait and the lead. */
static inline gl_point gl_resynthesis(gl_stage *s, const double *p, double time, gl_point point) {
    int is_over = time - s->seen > GL_LONGEST_BLINK + GL_SLACK;
    if (!point.axes) {
        s->lost = time, s->due = INFINITY;
        return is_over ? point : gl_shown(s, time);
    }
    if (is_over) {
        s->centre = point, s->goal = gl_noisy(s, point, p[1], 1);
        s->begun = -INFINITY, s->due = INFINITY;
    }
    double distance = gl_distance(&point, &s->centre);
    s->seen = time;
    if (distance <= p[0] + GL_SLACK || time - s->lost < GL_REOPENING - GL_SLACK) {
        s->due = INFINITY;
    } else if (time >= (s->due = fmin(s->due, time + p[2])) - GL_SLACK) {
        double ahead = p[3] * p[0] / distance;
        for (int i = 0; i < point.axes; i++)
            s->centre.at[i] = point.at[i] + ahead * (point.at[i] - s->centre.at[i]);
        s->origin = gl_shown(s, time), s->goal = gl_noisy(s, s->centre, p[1], 1);
        s->begun = time, s->due = INFINITY;
    }
    return gl_shown(s, time);
}

/* `centre` holds the running mean. */
static inline gl_point gl_bridge(gl_stage *s, double longest, double time, gl_point point) {
    int is_over = time - s->seen > longest + GL_SLACK;
    if (!point.axes) {
        s->lost = time;
        return is_over ? point : s->centre;
    }
    if (is_over) s->centre = point, s->lost = -INFINITY;
    if (time - s->lost < GL_REOPENING - GL_SLACK) return s->centre;
    double share = fmin((time - s->seen) / GL_MEMORY, 1);
    for (int i = 0; i < point.axes; i++) s->centre.at[i] += share * (point.at[i] - s->centre.at[i]);
    s->seen = time;
    return point;
}

/* `centre` holds the totals of the known points in the ring. */
static inline gl_point gl_smoothing(gl_stage *s, int64_t length, gl_point point) {
    gl_point *oldest = &s->ring[s->count];
    s->count = (s->count + 1) % length;
    s->known += !!point.axes - !!oldest->axes;
    for (int i = 0; i < oldest->axes; i++) s->centre.at[i] -= oldest->at[i];
    *oldest = point;
    for (int i = 0; i < point.axes; i++) point.at[i] = (s->centre.at[i] += point.at[i]) / s->known;
    return point;
}

static inline gl_point gl_apply(gl_stage *s, int kind, const double *p, double time, gl_point point) {
    switch (kind) {
    case GL_GAUSSIAN:
    case GL_LAPLACE:
        return gl_noisy(s, point, p[0], kind == GL_GAUSSIAN);
    case GL_SPATIAL:
        for (int i = 0; i < point.axes; i++) point.at[i] = rint(point.at[i] / p[0]) * p[0];
        return point;
    case GL_TEMPORAL:
        if (!s->count) s->goal = point;
        s->count = (s->count + 1) % ((int64_t)p[0] + 1);
        return s->goal;
    case GL_SMOOTHING:
        return gl_smoothing(s, (int64_t)p[0] + 1, point);
    case GL_DEAD_ZONE:
        if (point.axes && (!s->centre.axes || gl_distance(&point, &s->centre) > p[0] + GL_SLACK))
            s->centre = point, s->goal = gl_noisy(s, point, p[1], 1);
        return point.axes ? s->goal : point;
    case GL_RESYNTHESIS:
        return gl_resynthesis(s, p, time, point);
    case GL_BRIDGE:
        return gl_bridge(s, p[0], time, point);
    case GL_CLOCK: /* `due` holds the number of the latest tick, and is negative before the first */
        if (floor((time + GL_SLACK) * p[0]) > s->due)
            s->due = floor((time + GL_SLACK) * p[0]), s->goal = gl_noisy(s, point, p[1], 1);
        return s->goal;
    case GL_SESSION: /* `origin` holds the offsets, and `goal` the gains, which the head lacks */
        for (int i = 0; i < point.axes; i++)
            point.at[i] = (point.axes == 2 ? s->goal.at[i] : 1) * point.at[i] + s->origin.at[i];
        return point;
    default:
        return point;
    }
}

/* Start a recording. `rate` is the tracker's samples a second. */
static inline void gl_init(gl_filter *f, const uint8_t key[32], uint64_t session,
                           uint64_t recording, double rate) {
    const gl_point zero = {3, {0, 0, 0}};
    memset(f, 0, sizeof *f);
    f->first = NAN, f->slot = -1;
    for (int n = 0; n < 2 * GL_STAGES; n++) {
        gl_stage *s = &f->stages[n % 2][n / 2];
        int kind = gl_chain[n / 2].kind;
        uint64_t own = kind == GL_SESSION ? 0 : recording;
        for (int i = 0; i < 32; i++) s->block[i / 4] |= (uint32_t)key[i] << 8 * (i % 4);
        s->block[8] = (uint32_t)session, s->block[9] = (uint32_t)(session >> 32);
        s->block[10] = (uint32_t)own, s->block[11] = (uint32_t)(own >> 32);
        s->block[12] = (uint32_t)n, s->block[13] = GL_SALT;
        s->seen = s->lost = s->begun = s->due = -INFINITY;
        if (kind == GL_CLOCK) f->rate = rate;
        if (kind == GL_SESSION) {
            s->origin = gl_noisy(s, zero, gl_chain[n / 2].p[0], 1);
            s->goal = gl_noisy(s, zero, GL_GAIN_PER_DEGREE * gl_chain[n / 2].p[0], 1);
            for (int i = 0; i < 3; i++) s->goal.at[i] = exp(s->goal.at[i]);
        }
    }
}

/* About y, then x, then z, in degrees that run on past a full turn. */
static inline gl_point gl_to_turns(gl_filter *f, const double q[4]) {
    double x = q[0], y = q[1], z = q[2], w = q[3], length = x * x + y * y + z * z + w * w;
    gl_point turns = {0, {0, 0, 0}};
    if (!isfinite(length) || length == 0) return turns;
    turns.at[0] = atan2(2 * (x * z + w * y), w * w - x * x - y * y + z * z);
    turns.at[1] = asin(fmax(-1, fmin(1, 2 * (w * x - y * z) / length)));
    turns.at[2] = atan2(2 * (x * y + w * z), w * w - x * x + y * y - z * z);
    for (; turns.axes < 3; turns.axes++) {
        double turn = turns.at[turns.axes] * (180 / GL_PI), *before = &f->turns[turns.axes];
        turns.at[turns.axes] = *before = turn + 360 * rint((*before - turn) / 360);
    }
    return turns;
}

/* One sample in, and one out. With a clock in the chain, time stamps are made even too. */
static inline gl_sample gl_step(gl_filter *f, gl_sample in) {
    gl_sample out = {in.time, NAN, NAN, {NAN, NAN, NAN, NAN}};
    gl_point eye = {isfinite(in.yaw + in.pitch) ? 2 : 0, {in.yaw, in.pitch, 0}};
    gl_point head = gl_to_turns(f, in.head);
    if (isnan(f->first)) f->first = in.time;
    double since = in.time - f->first;
    if (f->rate != 0) {
        double nearest = floor(since * f->rate + 0.5);
        f->slot = fmax(nearest, fmin(f->slot + 1, nearest + 2));
        since = f->slot / f->rate, out.time = f->first + since;
    }
    for (int n = 0; n < GL_STAGES; n++) {
        eye = gl_apply(&f->stages[0][n], gl_chain[n].kind, gl_chain[n].p, since, eye);
        head = gl_apply(&f->stages[1][n], gl_chain[n].kind, gl_chain[n].p, since, head);
    }
    if (eye.axes) out.yaw = eye.at[0], out.pitch = eye.at[1];
    if (head.axes) {
        double c[3], s[3];
        for (int i = 0; i < 3; i++)
            c[i] = cos(head.at[i] * (GL_PI / 360)), s[i] = sin(head.at[i] * (GL_PI / 360));
        out.head[0] = c[0] * s[1] * c[2] + s[0] * c[1] * s[2];
        out.head[1] = s[0] * c[1] * c[2] - c[0] * s[1] * s[2];
        out.head[2] = c[0] * c[1] * s[2] - s[0] * s[1] * c[2];
        out.head[3] = c[0] * c[1] * c[2] + s[0] * s[1] * s[2];
    }
    return out;
}

#endif
