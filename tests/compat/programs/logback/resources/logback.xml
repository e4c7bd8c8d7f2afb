<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property name="LOG" value="${java.io.tmpdir}/${run}/pump.log"/>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%replace(%d{yyyy-MM-dd HH:mm:ss.SSS}){'\d', '0'} %-5level [%thread] %logger{20} %M:%L %marker %X{job} - %msg%n%ex{2}</pattern>
    </encoder>
  </appender>
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>${LOG}</file>
    <filter class="ch.qos.logback.classic.filter.ThresholdFilter"><level>WARN</level></filter>
    <encoder><charset>UTF-8</charset><pattern>%level|%msg%nopex%n</pattern></encoder>
  </appender>
  <appender name="later" class="ch.qos.logback.classic.AsyncAppender">
    <maxFlushTime>0</maxFlushTime>
    <appender-ref ref="file"/>
  </appender>
  <logger name="plant.hydraulics.pump" level="DEBUG"/>
  <root level="INFO">
    <appender-ref ref="console"/>
    <appender-ref ref="later"/>
  </root>
</configuration>
