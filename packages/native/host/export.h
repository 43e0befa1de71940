#ifndef RW_HOST_EXPORT_H
#define RW_HOST_EXPORT_H

#define RW_HOST_EXPORT __attribute__((visibility("default")))

#endif
