/* A stand-in for Kinect20.dll, for the real pykinect2024 and comtypes to talk to. It shows what stage.py does,
   and obeys the same files. The method slots are those of the binding's type library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { ROWS = 424, COLUMNS = 512, JOINTS = 25, BODIES = 6, TRACKED_SLOT = 4, WALL = 3000, BODY = 2000, HAND = 1500 };
enum { DEPTH, INDEX, BODY_STREAM, STREAMS };
/* Like the SDK, it denies having a sensor for the first second. */
enum { UNAVAILABLE_MS = 1000 };

/* Every object has its own method table. A method may hand out the object or number that is kept for its slot. */
typedef struct Object { void **table; void *methods[24]; INT_PTR kept[24]; } Object;
typedef struct { int type; float x, y, z; int state; } Joint;

static Object sensor, mapper, description, plain_source, bodies[BODIES];
static Object sources[STREAMS], readers[STREAMS], arrivals[STREAMS], references[STREAMS], frames[STREAMS];
static HANDLE events[STREAMS];
static ULONGLONG opened;
static volatile long long count;
static float (*film)[JOINTS][3];
static long film_length;

static FILE *note(const char *suffix) {
    char path[1024];
    snprintf(path, sizeof path, "%s%s", getenv("FAKE_KINECT"), suffix);
    return fopen(path, "rb");
}

/* In a test that has staged nothing, no sensor is attached. */
static int behaves(const char *how) {
    char text[64] = "off";
    FILE *file = note("");
    if (file) {
        fgets(text, sizeof text, file);
        fclose(file);
    }
    return !strncmp(text, how, strlen(how));
}

static int available(void) { return opened && GetTickCount64() - opened > UNAVAILABLE_MS && !behaves("off"); }

/* Mirrored, as the SDK delivers it. */
static int depth_at(int row, int mirrored_column) {
    int column = COLUMNS - 1 - mirrored_column;
    if (row >= ROWS / 5 && column >= COLUMNS * 2 / 5 && column < COLUMNS * 3 / 5) return BODY;
    if (row >= ROWS / 4 && row < ROWS / 3 && column >= COLUMNS / 5 && column < COLUMNS * 2 / 5) return HAND;
    return WALL;
}

static DWORD WINAPI play(void *unused) {
    for (;;) {
        Sleep(film ? 33 : 10);
        if (!available() || behaves("silent")) continue;
        count++;
        for (int stream = 0; stream < STREAMS; stream++)
            if (stream != BODY_STREAM || !behaves("no bodies")) SetEvent(events[stream]);
    }
}

static HRESULT unexpected(void) { abort(); }
static HRESULT nothing(void) { return S_OK; }

#define GETTERS(slot) \
    static HRESULT object##slot(Object *self, void **out) { *out = (void *)self->kept[slot]; return S_OK; } \
    static HRESULT number##slot(Object *self, int *out) { *out = (int)self->kept[slot]; return S_OK; }
GETTERS(3) GETTERS(4) GETTERS(7) GETTERS(8) GETTERS(9) GETTERS(10) GETTERS(11) GETTERS(12) GETTERS(13) GETTERS(14) GETTERS(18)
#define OBJECT(self, slot, value) ((self)->methods[slot] = object##slot, (self)->kept[slot] = (INT_PTR)(value))
#define NUMBER(self, slot, value) ((self)->methods[slot] = number##slot, (self)->kept[slot] = (INT_PTR)(value))

static HRESULT open_sensor(Object *self) {
    opened = GetTickCount64();
    return CreateThread(NULL, 0, play, NULL, 0, NULL) ? S_OK : E_FAIL;
}

static HRESULT close_sensor(Object *self) { opened = 0; return S_OK; }
static HRESULT is_available(Object *self, BOOLEAN *out) { *out = available(); return S_OK; }
static HRESULT arrival(Object *self, int handle, Object **out) { *out = &arrivals[self - readers]; return S_OK; }
static HRESULT relative_time(Object *self, long long *out) { *out = 900000000000 + count * 333333; return S_OK; }
static HRESULT is_tracked(Object *self, BOOLEAN *out) { *out = self == &bodies[TRACKED_SLOT]; return S_OK; }
static HRESULT tracking_id(Object *self, UINT64 *out) { *out = 72057594037927937; return S_OK; }

static HRESULT lens(Object *self, float *out) {
    if (count > 2) memcpy(out, (float[]){364, 365, 257, 208}, 4 * sizeof(float));
    return S_OK;
}

static HRESULT copy_depth(Object *self, UINT capacity, UINT16 *out) {
    for (UINT pixel = 0; pixel < capacity; pixel++) out[pixel] = depth_at(pixel / COLUMNS, pixel % COLUMNS);
    return capacity == ROWS * COLUMNS ? S_OK : E_INVALIDARG;
}

static HRESULT copy_index(Object *self, UINT capacity, BYTE *out) {
    for (UINT pixel = 0; pixel < capacity; pixel++)
        out[pixel] = depth_at(pixel / COLUMNS, pixel % COLUMNS) < WALL ? TRACKED_SLOT : 255;
    return capacity == ROWS * COLUMNS ? S_OK : E_INVALIDARG;
}

static HRESULT refresh_bodies(Object *self, UINT capacity, Object **out) {
    for (UINT slot = 0; slot < capacity; slot++) out[slot] = &bodies[slot];
    return S_OK;
}

static HRESULT get_joints(Object *self, UINT capacity, Joint *out) {
    for (int index = 0; index < JOINTS; index++) {
        float still[3] = {index == 7 ? -0.2f : index == 11 ? 0.45f : 0, index / 100.0f, 2};
        float *at = film ? film[count % film_length][index] : still;
        out[index] = (Joint){index, at[0], at[1], at[2], film ? 2 : index == 15 ? 0 : index == 19 ? 1 : 2};
    }
    return S_OK;
}

static Object *make(Object *self) {
    self->table = self->methods;
    for (int slot = 0; slot < 24; slot++) self->methods[slot] = slot == 1 || slot == 2 ? nothing : (void *)unexpected;
    return self;
}

static void load_film(void) {
    FILE *file = note(".joints");
    if (!file) return;
    film = malloc(1000 * sizeof *film);
    film_length = fread(film, sizeof *film, 1000, file);
    fclose(file);
}

__declspec(dllexport) HRESULT GetDefaultKinectSensor(Object **out) {
    load_film();
    make(&description), NUMBER(&description, 3, COLUMNS), NUMBER(&description, 4, ROWS);
    make(&plain_source), OBJECT(&plain_source, 8, &description), OBJECT(&plain_source, 9, &description);
    make(&mapper)->methods[19] = lens;
    for (int stream = 0; stream < STREAMS; stream++) {
        events[stream] = CreateEventW(NULL, FALSE, FALSE, NULL);
        make(&sources[stream]), make(&frames[stream]);
        make(&readers[stream])->methods[5] = arrival, NUMBER(&readers[stream], 3, events[stream]);
        make(&arrivals[stream]), OBJECT(&arrivals[stream], 3, &references[stream]);
        make(&references[stream]), OBJECT(&references[stream], 3, &frames[stream]);
    }
    OBJECT(&sources[DEPTH], 7, &readers[DEPTH]), OBJECT(&sources[DEPTH], 10, &description);
    OBJECT(&sources[INDEX], 7, &readers[INDEX]), OBJECT(&sources[INDEX], 8, &description);
    NUMBER(&sources[BODY_STREAM], 7, BODIES), OBJECT(&sources[BODY_STREAM], 8, &readers[BODY_STREAM]);
    frames[DEPTH].methods[3] = copy_depth, frames[INDEX].methods[3] = copy_index;
    memcpy(frames[BODY_STREAM].methods + 3, (void *[]){refresh_bodies, nothing, relative_time}, 3 * sizeof(void *));
    for (Object *body = bodies; body < bodies + BODIES; body++) {
        make(body);
        for (int slot = 4; slot <= 18; slot++) body->methods[slot] = nothing;
        body->methods[3] = get_joints, body->methods[14] = tracking_id, body->methods[15] = is_tracked;
    }
    make(&sensor)->methods[6] = open_sensor, sensor.methods[7] = close_sensor, sensor.methods[9] = is_available;
    OBJECT(&sensor, 10, &plain_source), OBJECT(&sensor, 14, &plain_source), OBJECT(&sensor, 18, &mapper);
    OBJECT(&sensor, 11, &sources[DEPTH]), OBJECT(&sensor, 12, &sources[BODY_STREAM]), OBJECT(&sensor, 13, &sources[INDEX]);
    *out = &sensor;
    return S_OK;
}
